import { InputError, SECOND_MS } from '@cloudtick/kernel';
import { quoted } from '../../data-file.ts';
import { ANY, FIGURE, hasShape, positionsOf } from '../shape.ts';
import { TaskList } from '../task-list.ts';
import type { TraceFormat } from '../trace-format.ts';

const VM_COLUMNS = [
  'vmid',
  'subscriptionid',
  'deploymentid',
  'vmcreated',
  'vmdeleted',
  'maxcpu',
  'avgcpu',
  'p95maxcpu',
  'vmcategory',
  'vmcorecount',
  'vmmemory',
] as const;
const CATEGORY = /^(delay-insensitive|interactive|unknown|unkown)$/i;

/** vmtable.csv of the Azure Public Dataset, V1 and V2. Each VM is a task. */
export const azureVms: TraceFormat = {
  name: 'azure-vms',
  units: 'seconds, cores and GB',
  recognises: ({ table }) =>
    table.has(...VM_COLUMNS) ||
    hasShape(table, [ANY, ANY, ANY, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, CATEGORY, ANY, ANY]),

  async read(reading) {
    const { table, skipped, mended } = reading;
    const at = positionsOf(table, VM_COLUMNS, 'azure-vms');
    const list = new TaskList(reading);
    const fields = {
      created: table.number(at.vmcreated),
      deleted: table.number(at.vmdeleted),
      id: table.text(at.vmid),
      user: table.text(at.subscriptionid),
      meanCpu: table.number(at.avgcpu),
      category: table.text(at.vmcategory),
      cores: table.text(at.vmcorecount),
      memory: table.text(at.vmmemory),
    };
    await table.each(fields, (vm, number) => {
      // V2 gives sizes in buckets, of which the last is open: ">24".
      const sizeIn = (cell: string) => {
        if (!/^>?\d+([.,]\d+)?$/.test(cell)) throw new InputError(table.place(number), `${quoted(cell)} is not a size`);
        mended.add('size above the last bucket taken as its bound', Number(cell.startsWith('>')));
        return Number(cell.replace('>', '').replace(',', '.'));
      };
      if (!(vm.deleted >= vm.created)) return skipped.add('no end after its start');
      list.add(
        {
          id: vm.id,
          submitMs: vm.created * SECOND_MS,
          runtimeMs: (vm.deleted - vm.created) * SECOND_MS,
          cores: sizeIn(vm.cores),
          memoryMib: 1024 * sizeIn(vm.memory),
          cpuShare: vm.meanCpu / 100,
          user: vm.user,
          jobType: vm.category,
        },
        number,
      );
    });
    return list.finish();
  },
};

/** The Azure Functions invocation trace of 2021. */
export const azureFunctions: TraceFormat = {
  name: 'azure-functions',
  units: 'seconds',
  recognises: ({ table }) => table.has('func', 'end_timestamp'),

  async read(reading) {
    const { table, notes } = reading;
    table.require(['end_timestamp', 'duration']);
    const list = new TaskList(reading);
    const fields = { end: table.number('end_timestamp'), duration: table.number('duration'), app: table.text('app') };
    await table.each(fields, ({ end, duration, app }, number) => {
      const [submitMs, runtimeMs] = [(end - duration) * SECOND_MS, duration * SECOND_MS];
      list.add({ id: number, submitMs, runtimeMs, cores: 1, user: app }, number);
    });
    notes.add('each call takes one core');
    return list.finish();
  },
};
