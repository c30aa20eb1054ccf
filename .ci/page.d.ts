// The types of the browser's code that do not come from the server. Those that do are generated into protocol.d.ts.

type Store = import("../assets/studio/store.js").Store;
type Action = import("../assets/studio/store.js").Action;

/** An element as `h` in dom.js describes it. */
interface Described {
  tag: string;
  key: string;
  props: Props;
  children: Shown[];
}
type Shown = Described | string | number;
type Child = Shown | false | null | undefined | Child[];

/** An event on one of our own boxes. */
type On<Kind> = Kind & { target: HTMLInputElement };

interface Props {
  key?: string | number;
  kind?: string;
  class?: Record<string, unknown>;
  onclick?: (event: On<MouseEvent>) => unknown;
  onmousedown?: (event: On<MouseEvent>) => unknown;
  onkeydown?: (event: On<KeyboardEvent>) => unknown;
  onchange?: (event: On<Event>) => unknown;
  oninput?: (event: On<Event>) => unknown;
  onblur?: (event: On<Event>) => unknown;
  [attribute: string]: unknown;
}

/** A name, a caption and perhaps a count. */
type Tab<Name> = [Name, string, number?];
/** A value and its caption. */
type Choice<Value = string> = [Value, string];

/** An element that Plotly has drawn in. Plotly is served without types. */
type Plot = any;

interface Window {
  Plotly: any;
  workbenchPlotly?: Promise<any>;
  workbenchKeys?: boolean;
  workbenchClicks?: boolean;
}

/** A rule with its items of `Protocol.RuleFigures`, and a view whose rules have those. The store joins them. */
type Rule = Protocol.RuleRow & {
  matches: number | null;
  groundings: number | null;
  trust: number;
  fading: number;
  effect: Protocol.RuleEffect | null;
  bad: boolean;
  warns: boolean;
  mistake: Protocol.Mistake | null;
};
type View = Omit<Protocol.View, "rules"> & { rules: Rule[] };
