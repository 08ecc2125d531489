// Compiles the TypeScript: anywidget modules for any front end, and jupyter-builder's input.

import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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

/** The packages that went into a bundle, in the form that JupyterLab's Help > Licenses reads. */
function licenses({ inputs }) {
  const folders = Object.keys(inputs).flatMap(
    (path) => path.match(/^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  const packages = [...new Set(folders)].sort().map((folder) => {
    const read = (file) => readFileSync(`${folder}/${file}`, "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const extractedText = texts.map(read).join("\n");
    return { name, versionInfo: version, licenseId: license, extractedText };
  });
  return JSON.stringify({ packages }, null, 2);
}

async function bundle(outdir, options) {
  rmSync(outdir, { recursive: true, force: true });
  const { metafile } = await build({ ...shared, outdir, metafile: true, ...options });
  writeFileSync(`${outdir}/third-party-licenses.json`, licenses(metafile));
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
