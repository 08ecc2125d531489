"""Views in a Slot and as a Presenter."""

from wuu_widgets import ui


def setup(ctx):
    @ui.view(ctx, target="composer.above")
    def suggestion(view):
        return ui.Button("Suggest", lambda: view.invoke("set-draft", "Suggested"))

    @ui.view(ctx, target="conversation.item", mode="wrap", key="agent")
    def counted(view):
        return ui.Stack(ui.Fallback(), ui.Badge(f"{len(view.context['text'])} characters"))
