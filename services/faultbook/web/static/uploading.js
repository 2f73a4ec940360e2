// A file that is too large is refused here, before the minutes that sending it would take.

const file = document.querySelector("input[data-most]");

file.addEventListener("change", () => {
  const isLarge = file.files[0]?.size > file.dataset.most * 2 ** 20;
  file.setCustomValidity(isLarge ? `This is larger than ${file.dataset.most} MB; split it.` : "");
  if (isLarge) file.reportValidity();
});
