// Copies text to the clipboard, or saves it as a file.

const COPY_STATUS_MILLISECONDS = 4000;

/** The Clipboard API exists only in a secure context, which plain HTTP to another host is not. */
function copyWithCommand(text) {
  const writeText = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", writeText);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", writeText);
  return isCopied;
}

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyWithCommand(text);
  }
}

/** The outcome appears in the element `${buttonId}-status`. */
function addCopyListener(buttonId, getText) {
  let timer;
  addClickListener(getElement(buttonId), async () => {
    const statusId = `${buttonId}-status`;
    clearTimeout(timer);
    if (await copyText(getText())) {
      setMessage(statusId, "Copied.");
      timer = setTimeout(() => setMessage(statusId, ""), COPY_STATUS_MILLISECONDS);
    } else {
      setMessage(statusId, "The browser blocked the clipboard. Select the text and copy it.", { isError: true });
    }
  });
}

function downloadText(fileName, text) {
  const href = `data:text/plain;charset=utf-8,${encodeURIComponent(text)}`;
  createElement("a", { href, download: fileName }).click();
}
