// Keeps the name of this tab's project where it outlasts a reload, and gives it back when the server has none.

const KEY = "workbench project";

export default function ({ data, setTriggerValue }) {
  if (data.project) sessionStorage.setItem(KEY, data.project);
  else setTriggerValue("recalled", { project: sessionStorage.getItem(KEY) ?? "" });
}
