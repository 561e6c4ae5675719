import { SECOND_MS } from '@cloudtick/kernel';
import { TaskList } from '../task-list.ts';
import type { TraceFormat } from '../trace-format.ts';

const REQUIRED = ['cpu_milli', 'num_gpu', 'gpu_milli', 'creation_time', 'deletion_time', 'scheduled_time'];
/** From the highest priority down. */
const CLASSES = ['ls', 'guaranteed', 'burstable', 'be'];

/** The pod lists of Alibaba's cluster-trace-gpu-v2023. */
export const alibabaGpu: TraceFormat = {
  name: 'alibaba-gpu',
  units: 'seconds, thousandths of a core or GPU, and MiB',
  recognises: ({ table }) => table.has('cpu_milli', 'gpu_milli'),

  async read(reading) {
    const { table, skipped, mended } = reading;
    table.require(REQUIRED, 'Without its times a pod list cannot be replayed.');
    const list = new TaskList(reading);
    const fields = {
      created: table.number('creation_time'),
      scheduled: table.number('scheduled_time'),
      deleted: table.number('deletion_time'),
      name: table.text('name'),
      cpu: table.number('cpu_milli'),
      memory: table.number('memory_mib'),
      gpus: table.number('num_gpu'),
      gpuMillis: table.number('gpu_milli'),
      models: table.text('gpu_spec'),
      qos: table.text('qos'),
    };
    await table.each(fields, (pod, number) => {
      if (Number.isNaN(pod.scheduled)) return skipped.add('never scheduled');
      if (!(pod.deleted >= pod.scheduled)) return skipped.add('no end after its start');
      if (pod.models) mended.add('need for certain GPU models dropped');
      list.add(
        {
          id: pod.name,
          submitMs: pod.created * SECOND_MS,
          startMs: pod.scheduled * SECOND_MS,
          runtimeMs: (pod.deleted - pod.scheduled) * SECOND_MS,
          cores: pod.cpu / 1000,
          memoryMib: pod.memory,
          gpus: (pod.gpus * pod.gpuMillis) / 1000,
          priority: CLASSES.indexOf(pod.qos.toLowerCase()) + 1 || Number.NaN,
          jobType: table.has('qos') ? pod.qos : undefined,
        },
        number,
      );
    });
    return list.finish();
  },
};
