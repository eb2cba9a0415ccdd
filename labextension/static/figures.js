// The JupyterLab side of course_lib.plots. The wheel installs this file as it is: there is no build.
(() => {
  const WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json";
  // Both are set in course_lib/plots/output.py.
  const SLIDER_CLASS = "mlcourse-slider";
  const SLIDER_CAPTION = "Run this cell in JupyterLab";

  /** JupyterLab's image renderer ignores `alt` in an output's metadata. Register one that sets it. */
  function addAltText(registry, { RenderedImage, imageRendererFactory }) {
    class ImageWithAltText extends RenderedImage {
      async render(model) {
        await super.render(model);
        const altText = model.metadata[this.mimeType]?.alt;
        if (altText) this.node.querySelector("img").alt = altText;
      }
    }
    const createRenderer = (options) => new ImageWithAltText(options);
    registry.addFactory({ ...imageRendererFactory, createRenderer });
  }

  /** ipywidgets gives a slider's handle no name, and its index as its value. Copy the visible text. */
  function labelSliders() {
    const sliders = document.getElementsByClassName(SLIDER_CLASS);
    new MutationObserver(() => {
      for (const slider of sliders) {
        const handle = slider.querySelector("[role=slider]");
        const label = slider.querySelector(".widget-label").textContent;
        const value = slider.querySelector(".widget-readout").textContent;
        handle.ariaLabel = label;
        // An unconditional assignment would trigger this observer for ever.
        if (handle.ariaValueText !== value) handle.ariaValueText = value;
      }
    }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-valuetext"] });
  }

  /** Remove each slider's widget from the outputs, so that its caption is displayed. */
  function replaceSlidersWithCaptions(notebook) {
    for (const { outputs } of notebook.cells) {
      for (let index = 0; index < (outputs?.length ?? 0); index++) {
        const output = outputs.get(index);
        const { [WIDGET_MIME_TYPE]: widget, ...data } = output.data;
        if (widget && String(data["text/plain"]).startsWith(SLIDER_CAPTION)) output.setData({ data });
      }
    }
  }

  /** A slider updates its figure by display id, which survives neither a reload nor its kernel. */
  function watchNotebook(_tracker, { context, sessionContext }) {
    const replaceSliders = () => replaceSlidersWithCaptions(context.model);
    context.ready.then(replaceSliders);
    sessionContext.kernelChanged.connect(replaceSliders);
    sessionContext.statusChanged.connect((_sender, status) => {
      if (["restarting", "autorestarting", "dead"].includes(status)) replaceSliders();
    });
  }

  let sharedModules;

  async function importSharedModule(name) {
    const [provider] = Object.values(sharedModules[name]);
    return (await provider.get())();
  }

  async function createPlugin() {
    const rendermime = await importSharedModule("@jupyterlab/rendermime");
    const { INotebookTracker } = await importSharedModule("@jupyterlab/notebook");
    return {
      id: "mlcourse-figures:plugin",
      autoStart: true,
      requires: [rendermime.IRenderMimeRegistry, INotebookTracker],
      activate(_app, registry, tracker) {
        addAltText(registry, rendermime);
        labelSliders();
        tracker.widgetAdded.connect(watchNotebook);
      },
    };
  }

  // The Module Federation container interface, through which JupyterLab loads a prebuilt extension.
  (window._JUPYTERLAB ??= {})["mlcourse-figures"] = {
    init(scope) {
      sharedModules = scope;
    },
    async get() {
      const plugin = await createPlugin();
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
