// Evaluated by test_slides.py: step through an open deck, and list each slide's faults.
() => {
  const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
  const isOutsideViewport = (element) => {
    const box = element.getBoundingClientRect();
    return box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
  };
  const isAfter = (element, other) =>
    other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;

  function showsAnswerWithVote(slide, index) {
    const answers = [...slide.querySelectorAll('[data-tags*="predict-"]')];
    return [...slide.querySelectorAll(".vote")].some((vote) => {
      Reveal.slide(index, 0, Number(vote.closest(".fragment")?.dataset.fragmentIndex ?? -1));
      return !isVisible(vote) || answers.some((item) => isAfter(item, vote) && isVisible(item));
    });
  }

  function hasRawTex(slide) {
    const copy = slide.cloneNode(true);
    copy.querySelectorAll("pre, code, .output, mjx-container").forEach((item) => item.remove());
    return /\$(?!\d)|\\[a-z]{2}/.test(copy.textContent);
  }

  function measureSlide(slide, index) {
    const faults = [];
    if (showsAnswerWithVote(slide, index)) faults.push("answer visible during the vote");
    Reveal.slide(index, 0, slide.querySelectorAll(".fragment").length);
    const content = slide.querySelector(".content");
    const elements = [content, ...content.querySelectorAll(":not(svg *)")];
    if (!isVisible(content) || content.offsetHeight === 0) faults.push("empty");
    if (elements.some(isOutsideViewport)) faults.push("overflow");
    // MathJax draws a syntax error as merror, and an unknown command in red.
    if (slide.querySelector('[data-mml-node="merror"], [fill="red"]')) faults.push("TeX error");
    if (hasRawTex(slide)) faults.push("raw TeX");
    const images = [...content.querySelectorAll("img")];
    if (images.some((image) => !image.naturalWidth || !image.alt)) faults.push("broken image");
    return { faults, fontSize: parseFloat(getComputedStyle(content).fontSize) };
  }

  return {
    slides: Reveal.getSlides().map(measureSlide),
    formulaCount: document.querySelectorAll(".content mjx-container svg").length,
    voteCount: document.querySelectorAll(".vote").length,
    solutionCount: document.querySelectorAll(".solution.fragment").length,
  };
}
