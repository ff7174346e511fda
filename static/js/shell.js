// In a long list of entities, shows the one that is open.
const current = document.querySelector(".sidebar .entities [aria-current]");
if (current) current.parentElement.scrollTop = current.offsetTop - current.parentElement.clientHeight / 2;
