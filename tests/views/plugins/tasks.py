"""A View in every area, written in Python alone."""

import time
from functools import partial

from wuu_widgets import ui


def setup(ctx):
    async def stored():
        return (await ctx.storage.get("tasks")).value or {}

    async def add(name, when, notify):
        if name in await stored():
            raise ValueError(f"There is already a task called {name}.")
        await ctx.storage.update("tasks", lambda tasks: (tasks or {}) | {name: when})
        summary.refresh()

    async def remove(name):
        await ctx.storage.update("tasks", lambda tasks: {n: tasks[n] for n in tasks if n != name})
        summary.refresh()

    @ui.view(ctx, area="navigation", title="Tasks", icon="clock")
    async def tasks(view):
        rows = [
            [
                name,
                when,
                ui.Badge("Scheduled", "success"),
                ui.Button(
                    on_click=partial(remove, name),
                    icon="trash",
                    title=f"Delete {name}",
                    confirm="Delete it?",
                ),
            ]
            for name, when in (await stored()).items()
        ]
        form = ui.Form(
            ui.Row(
                ui.TextInput("Name", name="name", required=True),
                ui.Select("When", ["Daily", "Weekly"], name="when"),
            ),
            ui.Checkbox("Tell me", name="notify", description="When a run has ended."),
            submit="Add",
            on_submit=add,
        )
        return ui.Page(
            ui.Notice("Tasks run only while the server does."),
            ui.Table(["Task", "When", "State", ""], rows, label="Tasks", empty="No tasks yet."),
            ui.Section(ui.Card(form), title="New task"),
            title="Tasks",
            description="Work that repeats.",
            actions=[
                ui.Button("Log", lambda: view.open_view("log", {"level": "all"})),
                ui.Button("Rename", lambda: view.open_view("rename"), icon="edit"),
            ],
        )

    @ui.view(ctx, area="tool", title="Summary", icon="chart")
    async def summary(view):
        found = await stored()
        return ui.Panel(
            ui.Markdown(f"**{len(found)}** scheduled"),
            ui.Table(["Task", "When"], found.items(), empty="Add one on the Tasks page."),
            ui.Row(
                ui.ToolbarToggle("Pause", view.state.get("on", False), lambda on: view.set(on=on)),
                ui.LiveDuration(view.keep("since", time.time)),
            ),
            ui.TextArea("Notes", description="They stay in this page."),
        )

    @ui.view(ctx, area="bottom", title="Task log", icon="terminal")
    def log(view):
        return ui.Panel(ui.Code(f"context: {view.context}"))

    @ui.view(ctx, area="overlay", title="Rename")
    def rename(view):
        def save(name):
            if name == "taken":
                raise ValueError("That name is taken.")
            view.invoke("close")

        return ui.Panel(ui.Form(ui.TextInput("New name", name="name"), on_submit=save))

    @ui.view(ctx, area="status")
    def status():
        return ui.Row(ui.Icon("clock"), "Tasks idle")

    @ui.view(ctx, area="inspector", title="This session", follow_sessions=True)
    def inspector(view):
        return ui.SessionLink(f"Session {view.session.id}", view.session.id)

    @ui.view(ctx, area="inspector", title="Nothing to say")
    def silent():
        return None
