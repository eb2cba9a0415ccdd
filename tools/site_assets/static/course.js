// On a phone, the theme leaves the Contents menu open over the section that the reader chose.
document.addEventListener("click", (event) => {
  event.target.closest("a")?.closest("dialog")?.close();
});
