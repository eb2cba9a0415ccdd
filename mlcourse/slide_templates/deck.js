// Typeset the formulas, fit every slide, then start reveal.js.
const SLIDE_WIDTH = 1280;
const SLIDE_HEIGHT = 720;
const MAX_CONTENT_HEIGHT = 656;
const MAX_FONT_SIZE = 30;
const MIN_READABLE_FONT_SIZE = 20;
const FIGURE_SCALES = [1.8, 1.6, 1.4, 1.3, 1.2, 1.1, 1];

window.MathJax = {
  loader: { paths: { fonts: document.body.dataset.fontsUrl } },
  tex: { inlineMath: { "[+]": [["$", "$"]] } },
  // The speaker view copies the notes to another window, where shared glyphs would be missing.
  svg: { fontCache: "local" },
  output: { linebreaks: { inline: false } },
  // Speech needs a web worker, which a page opened from a file cannot start.
  options: { enableMenu: false, menuOptions: { settings: { enrich: false } } },
};

// Set the largest font size at which `content` fits. Return whether one of at least `minimum` does.
function fitFontSize(content, minimum) {
  for (let fontSize = MAX_FONT_SIZE; fontSize >= minimum; fontSize--) {
    content.style.fontSize = `${fontSize}px`;
    const blocks = [content, ...content.querySelectorAll("pre")];
    const fitsWidth = blocks.every((block) => block.scrollWidth <= block.clientWidth);
    if (fitsWidth && content.offsetHeight <= MAX_CONTENT_HEIGHT) return true;
  }
  return false;
}

// Enlarge the figures into the height that the text leaves free.
function fitFigures(content) {
  for (const scale of FIGURE_SCALES) {
    content.style.setProperty("--figure-scale", scale);
    if (content.offsetHeight <= MAX_CONTENT_HEIGHT) return;
  }
}

// A slide without a heading shows the previous heading in its footer.
function addSectionTitles() {
  let heading = null;
  for (const slide of document.querySelectorAll(".slides > section")) {
    const headings = [...slide.querySelectorAll(".content :is(h1, h2, h3)")];
    if (heading && headings.length === 0) {
      const footer = document.createElement("footer");
      footer.className = "section-title";
      footer.append(...heading.cloneNode(true).childNodes);
      slide.append(footer);
    }
    heading = headings.findLast((item) => item.tagName !== "H3") ?? heading;
  }
}

// Move the steps that do not fit at a readable size to a new slide, which has the same notes.
function fitSlide(slide) {
  const content = slide.querySelector(".content");
  content.style.removeProperty("--figure-scale"); // a continuation inherits it from its original
  const movedSteps = [];
  slide.style.display = "block";
  while (!fitFontSize(content, MIN_READABLE_FONT_SIZE)) {
    if (content.children.length === 1) {
      fitFontSize(content, 1);
      break;
    }
    movedSteps.unshift(content.removeChild(content.lastElementChild));
  }
  fitFigures(content);
  slide.style.display = "";
  if (movedSteps.length === 0) return;
  const continuation = slide.cloneNode(true);
  movedSteps[0].classList.remove("fragment");
  continuation.querySelector(".content").replaceChildren(...movedSteps);
  slide.after(continuation);
  fitSlide(continuation);
}

async function startDeck() {
  if (!window.Reveal || !window.RevealNotes || !MathJax.startup) {
    document.getElementById("load-error").hidden = false;
    return;
  }
  await MathJax.startup.promise;
  document.querySelectorAll(".slides > section").forEach(fitSlide);
  addSectionTitles();
  await Reveal.initialize({
    width: SLIDE_WIDTH,
    height: SLIDE_HEIGHT,
    margin: 0,
    maxScale: 4,
    center: false,
    controls: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    plugins: [RevealNotes],
  });
}

window.addEventListener("load", startDeck);
