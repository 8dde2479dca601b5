// Copies one block of code, or one command. The style sheet turns the button's state into its label.
document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches?.(".code > .copy")) return;
  const code = button.nextElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.dataset.state = "copied";
  } catch {
    getSelection().selectAllChildren(code);
    button.dataset.state = "selected";
  }
  setTimeout(() => delete button.dataset.state, 2000);
});

// Escape puts an enlarged picture back, and does nothing else then.
document.addEventListener(
  "keydown",
  (event) => {
    const enlarged = document.querySelector(".picture :checked");
    if (event.key !== "Escape" || !enlarged) return;
    enlarged.checked = false;
    event.stopPropagation();
  },
  { capture: true },
);
