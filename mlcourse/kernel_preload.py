"""IPython runs this file, named by PYTHONSTARTUP, when a kernel starts under `mlcourse lab`.

A thread imports the large libraries while the learner reads the lesson's introduction.
The file runs in the learner's namespace, so it leaves no name behind.
"""


def _start_preload() -> None:
    import builtins
    import gc
    import importlib
    import threading
    from contextlib import suppress

    if not hasattr(builtins, "get_ipython"):  # `python`, in one of JupyterLab's terminals
        return
    module_names = ["numpy", "matplotlib.pyplot", "pandas", "scipy.sparse", "sklearn.base"]
    module_names += ["course_lib.practice.exercises", "ipywidgets", "sklearn.model_selection"]
    cell_started = threading.Event()

    def import_modules() -> None:
        for name in module_names:
            if cell_started.is_set():
                return
            with suppress(Exception):  # the cell that imports the module reports the error
                importlib.import_module(name)
        gc.freeze()  # later collections skip the libraries' objects

    def finish_current_import(info: object) -> None:
        """Two threads that import the same packages can see half-initialised modules."""
        cell_started.set()
        thread.join()

    thread = threading.Thread(target=import_modules, name="preload", daemon=True)
    builtins.get_ipython().events.register("pre_run_cell", finish_current_import)
    thread.start()


_start_preload()
del _start_preload
