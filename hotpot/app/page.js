// The server keeps the visit and lays out each part. This sends it what the visitor does, and
// shows what comes back.
import {startDrawing} from "./drawing.js";

const $ = (id) => document.getElementById(id);
const visit = (sessionStorage.visit ??= crypto.randomUUID());
const HEARTBEAT = 1500;
const STOPPED =
  "hotpot has stopped, so nothing on this page can be run or downloaded. Start it again with " +
  "“hotpot app”.";
const RESTARTED =
  "hotpot has been started anew, so this page's table and result are gone. Its choices are still " +
  "shown here. Open the new address that hotpot printed.";

const shown = {}; // each part's mark
let changed = {}; // the controls that the server has not yet heard of
const waiting = []; // those that were changed before each action that is still in the queue
let turns = null; // how many times it has asked for a tab
let queue = Promise.resolve();
let timer;

function trouble(text) {
  const alert = Object.assign(document.createElement("p"), {className: "alert failure", textContent: text});
  alert.prepend(Object.assign(document.createElement("button"), {className: "close", textContent: "×", ariaLabel: "Close"}));
  $("trouble").replaceChildren(...(text ? [alert] : []));
}

async function ask(path, options) {
  let response;
  try {
    response = await fetch(`${visit}/${path}`, options);
  } catch {
    document.body.classList.add("stopped");
    throw new Error(STOPPED);
  }
  if (response.status === 403) {
    document.body.classList.add("stopped");
    throw new Error(RESTARTED);
  }
  if (document.body.classList.contains("stopped")) trouble("");
  document.body.classList.remove("stopped");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// One request at a time, so that the server hears of things in the order in which they were done.
function inOrder(task) {
  return (queue = queue.then(() => task()).catch((error) => trouble(error.message)));
}

async function exchange(action = null, value = null) {
  clearTimeout(timer);
  // An action goes with the controls as they were when it was done, and no later change passes it.
  let sent = {};
  if (action) sent = waiting.shift();
  else if (!waiting.length) [sent, changed] = [changed, {}];
  let wait = HEARTBEAT;
  if (action || Object.keys(sent).length) document.body.classList.add("asking");
  try {
    const body = JSON.stringify({changed: sent, action, value, shown});
    const state = await (await ask("update", {method: "POST", body})).json();
    show(state);
    if (state.work) wait = 0;
  } catch (error) {
    changed = {...sent, ...changed};
    throw error;
  } finally {
    document.body.classList.remove("asking");
    timer = setTimeout(() => inOrder(exchange), wait);
  }
}

function show({parts, values, is_stale, work, turning}) {
  for (const [name, [mark, html]] of Object.entries(parts)) {
    replace($(name), html);
    shown[name] = mark;
  }
  Object.assign(values, ...waiting, changed);
  for (const control of document.querySelectorAll(":is(aside, #panel-draw) [name]")) {
    const value = values[control.name];
    if (control.type === "radio") control.checked = control.value === value;
    else if (control.type === "checkbox") control.checked = value;
    else if (control.value !== value && !control.dataset.isBeingTyped) control.value = value;
  }
  document.body.classList.toggle("stale", is_stale);
  for (const button of document.querySelectorAll("[data-download]")) button.disabled = is_stale;
  if (work) {
    $("doing").textContent = `${work.title}…`;
    const bar = document.querySelector("#status progress");
    if (work.share) bar.value = work.share;
    else bar.removeAttribute("value");
  }
  if (parts.result) {
    for (const picture of document.querySelectorAll("[data-picture]")) {
      picture.src = `${visit}/file/${picture.dataset.picture}?shown=${shown.result}`;
    }
    if (sessionStorage.tab === "lesson") openLesson();
  }
  const [tab, count] = turning;
  // Whoever is at the lesson is left there. A reload keeps its own tab.
  if (turns !== null && count !== turns && sessionStorage.tab !== "lesson") {
    turnTo(tab);
    if (parts.result) document.querySelector("main").scrollIntoView({block: "start"});
  }
  turns = count;
}

// What was open stays open, and what had the focus keeps it.
function replace(part, html) {
  const title = (details) => details.firstElementChild.textContent;
  const opened = [...part.querySelectorAll("details[open]")].map(title);
  const focus = part.contains(document.activeElement) ? document.activeElement : null;
  part.innerHTML = html;
  for (const details of part.querySelectorAll("details")) details.open ||= opened.includes(title(details));
  const twin = [...part.querySelectorAll("[name]")].find(
    (each) => each.name === focus?.name && (each.type !== "radio" || each.value === focus.value),
  );
  twin?.focus({preventScroll: true});
  if (twin && typeof focus.selectionStart === "number") {
    twin.value = focus.value;
    twin.setSelectionRange(focus.selectionStart, focus.selectionEnd);
  }
}

function choose(control) {
  const isFirst = !Object.keys(changed).length;
  changed[control.name] = control.type === "checkbox" ? control.checked : control.value;
  if (isFirst) inOrder(exchange);
}

function act(action, value) {
  trouble("");
  waiting.push(changed);
  changed = {};
  inOrder(() => exchange(action, value));
}

function upload(kind, file) {
  if (file.size > Number(document.body.dataset.limit)) return trouble(document.body.dataset.tooLarge);
  trouble("");
  $("example").value = "";
  inOrder(async () => {
    await exchange();
    await ask(`upload/${kind}?name=${encodeURIComponent(file.name)}`, {method: "POST", body: file});
    await exchange();
  });
}

async function download(button) {
  const name = button.dataset.download ?? button.dataset.keep;
  trouble("");
  button.ariaBusy = "true";
  try {
    await inOrder(exchange); // so that the server knows of any change, and can refuse
    const href = URL.createObjectURL(await (await ask(`file/${name}`)).blob());
    Object.assign(document.createElement("a"), {href, download: name}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    trouble(error.message);
  }
  button.ariaBusy = "false";
}

function turnTo(name) {
  document.body.dataset.tab = sessionStorage.tab = name;
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.ariaSelected = String(tab.dataset.tab === name);
    tab.tabIndex = tab.dataset.tab === name ? 0 : -1;
    $(`panel-${tab.dataset.tab}`).hidden = tab.dataset.tab !== name;
  }
  if (name === "lesson") openLesson();
}

// The lesson comes with its accuracy at every degree.
let accuracies;

async function openLesson() {
  try {
    $("lesson").innerHTML = await (await ask("lesson")).text();
    accuracies = JSON.parse(document.querySelector("[data-accuracies]").dataset.accuracies);
    turnTheS();
  } catch (error) {
    trouble(error.message);
  }
}

function turnTheS() {
  if (!accuracies) return;
  const {valueAsNumber: angle, min} = $("angle");
  $("turning").setAttribute("transform", `rotate(${-angle})`);
  $("cursor").setAttribute("transform", `translate(${angle})`);
  $("turned").value = `${angle}°, accuracy ${accuracies[angle - min]}`;
}

document.addEventListener("input", ({target}) => {
  if (target.id === "angle") turnTheS();
  else if (target.name && "whenDone" in target.dataset) target.dataset.isBeingTyped = true;
  else if (target.name) choose(target);
});

document.addEventListener("change", ({target}) => {
  if (target.dataset.upload && target.files.length) {
    take(target.files[0], target.dataset.upload);
    target.value = ""; // or a corrected file of the same name would be no change
  } else if (target.id === "example") {
    if (target.value) act("example", target.value);
  } else if (target.name) {
    delete target.dataset.isBeingTyped;
    choose(target);
  }
});

document.addEventListener("click", ({target}) => {
  const button = target.closest("button");
  if (button?.dataset.action) act(button.dataset.action, button.dataset.value);
  if (button?.dataset.download || button?.dataset.keep) download(button);
  if (button?.id === "enlarge") button.ariaPressed = String(button.ariaPressed !== "true");
  if (button?.dataset.tab) turnTo(button.dataset.tab);
  if (target.closest("#trouble") && !document.body.classList.contains("stopped")) trouble("");
});

document.addEventListener("keydown", ({key, target}) => {
  if (target.role === "tab") {
    const tabs = [...target.parentElement.children];
    const at = tabs.indexOf(target);
    const place = {ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1}[key];
    if (place === undefined) return;
    tabs.at(place).focus();
    turnTo(tabs.at(place).dataset.tab);
  }
  if (key !== "Enter" || target.type !== "text" || target.name === "search" || !target.closest("aside")) return;
  target.dispatchEvent(new Event("change", {bubbles: true}));
  act("run");
});

document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const [file] = event.dataTransfer.files;
  if (event.target.closest("#panel-draw")) takeForDrawing(file);
  else take(file, "table");
});

function take(file, kind) {
  if (!file.type.startsWith("image/") || file.type.includes("fits")) return upload(kind, file);
  turnTo("draw");
  takeForDrawing(file);
}

const takeForDrawing = startDrawing({visit, act, upload, trouble});
turnTo(sessionStorage.tab ?? "result");
inOrder(exchange);
