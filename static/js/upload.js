// Sends the chosen or dropped files. XMLHttpRequest, because fetch cannot say how far an upload has come.

const form = document.getElementById("drop");
const picker = form.elements.file;
const progress = form.querySelector("progress");
const refusal = document.getElementById("upload-refusal");

function refuse(message) {
  refusal.querySelector("p").textContent = message;
  refusal.hidden = false;
  progress.hidden = true;
  picker.value = "";
}

function send(files) {
  if (!files.length || !progress.hidden) return;
  const megabytes = Number(form.dataset.megabytes);
  if (files.reduce((sum, file) => sum + file.size, 0) > megabytes * 2 ** 20) {
    return refuse(`That is more than the limit of ${megabytes} MB. Split it into several uploads.`);
  }
  const body = new FormData();
  for (const file of files) body.append("file", file);
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.setRequestHeader("Steward-Tenant", form.elements["Steward-Tenant"].value);
  request.upload.onprogress = ({ loaded, total }) => {
    if (loaded < total) progress.value = loaded / total;
    else progress.removeAttribute("value");
  };
  request.onerror = () => refuse("The upload did not arrive. Check the connection, and choose files, not folders.");
  request.onload = () => {
    if (request.status === 200) return location.assign(request.responseURL);
    const said = request.response?.querySelector(".panel header p")?.textContent.trim();
    refuse(said || `The server refused the upload (${request.status}).`);
  };
  refusal.hidden = true;
  progress.hidden = false;
  request.send(body);
}

picker.addEventListener("change", () => send([...picker.files]));
// Files may have been chosen before this script came.
send([...picker.files]);
// The Back button restores this page as it was left, mid-upload.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Anywhere on the page, since a browser would leave it to show a file that just missed the box.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", (event) => event.relatedTarget || form.classList.remove("over"));
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  form.classList.remove("over");
  send([...event.dataTransfer.files]);
});
