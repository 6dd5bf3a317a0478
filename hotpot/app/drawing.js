// Shows a picture, and tells the server where it is clicked. The picture itself is never sent.
const $ = (id) => document.getElementById(id);
const LARGEST = 30e6;
const ZOOM = 4;
const UNREADABLE = "That picture cannot be read. Take a screenshot of the figure, as a PNG or a JPEG of under 30 MB.";

// The browser's own store keeps the picture through a reload.
function stored(use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("hotpot");
    opening.onupgradeneeded = () => opening.result.createObjectStore("pictures");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const request = use(opening.result.transaction("pictures", "readwrite").objectStore("pictures"));
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    };
  });
}

async function decoded(file) {
  if (file.size > LARGEST) throw new Error(UNREADABLE);
  const reader = new FileReader();
  await new Promise((resolve) => Object.assign(reader, {onloadend: resolve}).readAsDataURL(file));
  await Object.assign(new Image(), {src: reader.result}).decode();
  return reader.result;
}

export function startDrawing({visit, act, upload, trouble}) {
  const picture = $("picture");
  const glass = $("magnifier");

  async function show(source) {
    picture.hidden = !source;
    if (source) await Object.assign(picture, {src: source}).decode();
    act("picture", source ? [picture.naturalWidth, picture.naturalHeight] : null);
  }

  async function take(file) {
    if (/\.(csv|txt|tsv)$/i.test(file.name)) return upload("digitized", file);
    const source = await decoded(file).catch(() => trouble(UNREADABLE));
    if (!source) return;
    await show(source);
    await stored((store) => store.put(source, visit));
  }

  function inPicture({clientX, clientY}) {
    const {left, top, width} = picture.getBoundingClientRect();
    const pixel = picture.naturalWidth / width;
    return [(clientX - left) * pixel, (clientY - top) * pixel, pixel];
  }

  $("picture-file").addEventListener("change", ({target}) => {
    if (target.files.length) take(target.files[0]);
    target.value = "";
  });
  $("no-picture").addEventListener("click", () => show(null).then(() => stored((store) => store.delete(visit))));
  // A pointer's event has fractions of a pixel, which a click's has lost.
  $("board").addEventListener("pointerup", (event) => {
    if (!picture.hidden && event.button === 0) act("click", inPicture(event));
  });
  $("board").addEventListener("pointerleave", () => (glass.hidden = true));
  $("board").addEventListener("pointermove", (event) => {
    if (picture.hidden) return;
    const [x, y, pixel] = inPicture(event);
    const [pen, side] = [glass.getContext("2d"), (glass.width * pixel) / ZOOM];
    glass.hidden = false;
    glass.classList.toggle("left", x > picture.naturalWidth / 2);
    pen.clearRect(0, 0, glass.width, glass.height);
    pen.drawImage(picture, x - side / 2, y - side / 2, side, side, 0, 0, glass.width, glass.height);
    pen.fillStyle = "#b3261e";
    pen.fillRect(glass.width / 2, 0, 1, glass.height);
    pen.fillRect(0, glass.height / 2, glass.width, 1);
  });
  document.addEventListener("keydown", ({key, ctrlKey, metaKey, target}) => {
    if (sessionStorage.tab !== "draw" || target.matches("[type=text], textarea")) return;
    if (key === "z" && (ctrlKey || metaKey)) act("undo");
    if (key === "Escape") act("end_line");
  });
  document.addEventListener("paste", ({clipboardData: {files}}) => {
    if (sessionStorage.tab === "draw" && files.length) take(files[0]);
  });
  // A field that has just been clicked is waiting for its name.
  let named = 0;
  new MutationObserver(() => {
    const boxes = $("sketch-names").querySelectorAll("input");
    if (boxes.length === named + 1) boxes[named].focus({preventScroll: true});
    named = boxes.length;
  }).observe($("sketch-names"), {childList: true});

  stored((store) => store.get(visit)).then((source) => source && show(source));
  return take;
}
