// A scheduler, with no imports. Try:
//   cloudtick compare examples/scheduling/cluster.yaml --plugin examples/plugins/largest-first.js --schedulers fifo,largest-first
export const scheduler = {
  name: 'largest-first',
  description: 'Of the oldest tasks, starts those that fit, the widest first.',
  params: { depth: 100 },
  create({ depth }, { cluster, state }) {
    const queue = state.keep('queue', () => []);
    return {
      enqueue: (task) => queue.push(task),
      schedule() {
        let waiting;
        do {
          waiting = queue.length;
          const widestFirst = queue.slice(0, depth).sort((a, b) => b.cpuMillis - a.cpuMillis);
          for (const task of widestFirst) if (cluster.tryStart(task)) queue.splice(queue.indexOf(task), 1);
        } while (queue.length < waiting);
      },
    };
  },
};
