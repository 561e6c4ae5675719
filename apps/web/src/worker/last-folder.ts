/** Remembers the answer for the last folder, so that zooming and changing tabs are quick. */
export function forLastFolder<Rest extends unknown[], Value>(load: (folder: string, ...rest: Rest) => Promise<Value>) {
  let last: { folder: string; value: Promise<Value> } | undefined;
  return (folder: string, ...rest: Rest) => {
    if (last?.folder === folder) return last.value;
    last = { folder, value: load(folder, ...rest) };
    last.value.catch(() => {
      last = undefined;
    });
    return last.value;
  };
}
