// Shiny would send the whole of a file before it learned that it is too large.
document.addEventListener("change", (event) => {
  const [file] = event.target.files ?? [];
  if (file?.size > Number(document.getElementById("drop").dataset.limit)) {
    event.stopImmediatePropagation();
    event.target.value = "";
    Shiny.setInputValue("too_large", true, {priority: "event"});
  }
  // The browser's own slider works by keyboard, which Shiny's barely does.
  if (event.target.id === "angle") Shiny.setInputValue("angle", Number(event.target.value));
}, true);

document.addEventListener("click", (event) => {
  const answer = event.target.closest("[data-answer]");
  if (answer) Shiny.setInputValue("answer", Number(answer.dataset.answer), {priority: "event"});
  // On a narrow window the result is below the choices.
  if (event.target.id === "run") document.querySelector("main").scrollIntoView({block: "nearest"});
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.id === "formula") {
    event.target.dispatchEvent(new Event("change", {bubbles: true}));
    document.getElementById("run").click();
  }
});
