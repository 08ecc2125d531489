import { createContext } from "preact";
import { useContext, useLayoutEffect, useMemo } from "preact/hooks";
import { useAction } from "../client/hooks";
import { Button } from "./buttons";
import type { Draft } from "./draft";
import { type Parent, part, Row } from "./layout";
import { ErrorState } from "./states";

type Field = Pick<Draft<unknown>, "value" | "reset">;

const Fields = createContext<Map<string, Field> | null>(null);

/** Gives the control's value to the form around it, under `name`. */
export function useFormField(name: string | undefined, field: Field): void {
  const fields = useContext(Fields);
  useLayoutEffect(() => {
    if (!name) return;
    fields?.set(name, field);
    return () => void fields?.delete(name);
  });
}

interface Props extends Parent {
  /** The label of the button that submits. */
  submit?: string;
  /** It gets the values by name. If it throws, the form shows why, and keeps what was entered. */
  onSubmit: (values: Record<string, unknown>) => unknown;
  onCancel?: () => unknown;
}

export function Form({ submit = "Save", onSubmit, onCancel, children }: Props) {
  const fields = useMemo(() => new Map<string, Field>(), []);
  const action = useAction();

  async function send() {
    const values = Object.fromEntries([...fields].map(([name, { value }]) => [name, value]));
    await onSubmit(values);
    // What was typed while the answer was on its way stays.
    for (const [name, field] of fields) if (field.value === values[name]) field.reset();
  }

  function submitted(event: Event) {
    event.preventDefault();
    if (!action.busy) action.run(send);
  }

  return (
    <form {...part("form")} onSubmit={submitted}>
      <Fields.Provider value={fields}>{children}</Fields.Provider>
      <ErrorState error={action.error} />
      <Row>
        <Button type="submit" variant="primary" busy={action.busy}>
          {submit}
        </Button>
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
      </Row>
    </form>
  );
}
