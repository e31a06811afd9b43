// Paper cannot be clicked, so each concept check prints its explanations under its choices.
window.addEventListener("beforeprint", () => {
  for (const quiz of document.querySelectorAll(".ssl-quiz")) {
    quiz.querySelector(".ssl-key")?.remove();
    const key = Object.assign(document.createElement("div"), { className: "ssl-key" });
    quiz.querySelectorAll("summary + div").forEach((reason, i) => {
      key.appendChild(reason.cloneNode(true)).removeAttribute("style");
      key.lastChild.querySelector("strong").prepend(`${"ABCDEF"[i]}: `);
    });
    quiz.append(key);
  }
});
