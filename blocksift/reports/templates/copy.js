// Copies a command. Where the browser refuses that, the command is selected, to be copied by hand.

export function copyCommand(button, code, command) {
  const select = () => {
    code.textContent = command;
    getSelection().selectAllChildren(code);
  };
  const copied = () => {
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  };
  if (navigator.clipboard) navigator.clipboard.writeText(command).then(copied, select);
  else select();
}
