// Compiles the TypeScript: anywidget modules for any front end, and jupyter-builder's input.

import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const shared = {
  bundle: true,
  format: "esm",
  target: "es2022",
  loader: { ".css": "text", ".svg": "text" },
  logLevel: "warning",
};

// anywidget's runtime is published as an AMD module.
const anywidgetAsModule = {
  name: "anywidget",
  setup({ onLoad }) {
    onLoad({ filter: /node_modules.anywidget.dist.index\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/^define\(\[.*\], /m, "export default ("),
    }));
  },
};

async function bundle(outdir, options) {
  rmSync(outdir, { recursive: true, force: true });
  await build({ ...shared, outdir, ...options });
}

await bundle("widgets/wuu_widgets/static", {
  entryPoints: {
    loader: "widgets/src/page/loader.ts",
    turn: "widgets/src/page/turn.ts",
    widgets: "widgets/src/views/widgets.ts",
  },
  plugins: [anywidgetAsModule],
  minify: true,
});

// Splitting keeps the modules out of JupyterLab's start-up until something shows one.
await bundle("widgets/lib", {
  entryPoints: ["widgets/src/lab/index.ts"],
  external: ["@jupyterlab/*", "@lumino/*", "@lezer/*"],
  splitting: true,
});
