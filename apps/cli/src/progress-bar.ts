const WIDTH = 28;
const REDRAW_MS = 100;

/** One line on stderr that redraws itself. Use it only where stderr is a terminal. */
export class ProgressBar {
  private drawnAt = performance.now();
  private frame = 0;

  /** Without a share, a block goes round to show that work goes on. */
  update(share: number | undefined, describe: () => string): void {
    if (performance.now() - this.drawnAt < REDRAW_MS) return;
    this.drawnAt = performance.now();
    const filled =
      share === undefined
        ? '███'.padStart(3 + (this.frame++ % (WIDTH - 2)), '░')
        : '█'.repeat(Math.round(share * WIDTH));
    const percent = share === undefined ? '' : ` ${Math.floor(100 * share)}%`;
    this.clear();
    process.stderr.write(
      `${filled.padEnd(WIDTH, '░')}${percent} ${describe()}`.slice(0, (process.stderr.columns || 80) - 1),
    );
  }

  clear(): void {
    process.stderr.write('\r\x1b[K');
  }
}

export function progressBar(): ProgressBar | undefined {
  return process.stderr.isTTY ? new ProgressBar() : undefined;
}
