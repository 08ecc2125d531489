import type { Usage } from "../generated/wire";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function UsageLabel({ usage, of }: { usage: Usage; of: string }) {
  const { input_tokens: input = 0, output_tokens: output = 0, cost } = usage;
  if (input + output === 0) return null;
  const [read, cached, written] = [input, usage.cache_read_tokens ?? 0, output].map((count) =>
    count.toLocaleString("en"),
  );
  return (
    <span
      class="wuu-usage"
      data-wuu-component="usage"
      data-wuu-variant={of}
      title={`This ${of}: ${read} tokens in (${cached} cached), ${written} out`}
    >
      {compact.format(input + output)} tokens{cost != null && ` · ${dollars(cost)}`}
    </span>
  );
}

export function dollars(cost: number): string {
  if (cost > 0 && cost < 0.001) return "<$0.001";
  return `$${cost.toFixed(cost > 0 && cost < 0.1 ? 3 : 2)}`;
}
