// The UI kit: `api.ui` in JavaScript, and what `wuu_widgets.ui` draws with. Themes restyle all of it.

export { Button, ToolbarToggle } from "./buttons";
export { Badge, Code, Icon, LiveDuration, Markdown, Progress, SessionLink, Text } from "./content";
export { Form } from "./Form";
export { Checkbox, Select, TextArea, TextInput } from "./fields";
export { Card, Fold, Page, Panel, Row, Section, Stack } from "./layout";
export { EmptyState, ErrorState, LoadingState, Notice } from "./states";
export { Table } from "./Table";
