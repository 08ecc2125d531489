// Views in JavaScript, with no build step.

export function activate(api) {
  const { html, ui, useEffect, useState } = api;
  const status = api.registerStatusItem({
    id: "count",
    title: "No books",
    icon: "book",
    run: () => api.openView("books"),
  });

  function Books() {
    const [books, setBooks] = useState([]);
    useEffect(() => {
      const heard = () => window.heard++;
      window.addEventListener("shelf", heard);
      return () => window.removeEventListener("shelf", heard);
    }, []);
    function add({ title }) {
      setBooks([...books, title]);
      status.update({ title: `${books.length + 1} books`, progress: 0.5 });
    }
    return html`
      <${ui.Page} title="Books">
        <${ui.Table} columns=${["Title"]} rows=${books.map((title) => [title])} />
        <${ui.Form} submit="Shelve" onSubmit=${add}><${ui.TextInput} label="Title" name="title" /><//>
      <//>
    `;
  }

  api.registerViewType({ id: "books", render: Books });
  api.registerViewType({ id: "tool", render: () => html`<${ui.EmptyState} title="No tools" />` });
  api.registerViewType({
    id: "broken",
    render() {
      throw new Error("The shelf fell.");
    },
  });
  api.registerCommand({ id: "dust", title: "Dust the Shelf", run: () => status.update({ title: "Dusted" }) });
}
