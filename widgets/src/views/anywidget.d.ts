// The package ends in an AMD call, which the build turns into this export.
declare module "anywidget" {
  export default function define(base: object): Record<string, unknown>;
}
