// Small invented files, one for each format.
import { join } from 'node:path';
import { scratch } from '../support/scratch.ts';

export function fileOf(content, name = 'data') {
  return join(scratch({ [name]: content }), name);
}

const lines = (...rows) => `${rows.join('\n')}\n`;

export const JOBS = {
  native: lines(
    'id,submit_s,runtime_s,cores,memory_mb,parents,user,job_type,qos_Speed,datacenter',
    'a,0,10.5,1,512,,ann,etl,0.25,east',
    'b,5,20,0.5,,a,bo,web,1e-3,',
    'c,2,30,2,1024,a b,ann,etl,7,west',
  ),
  swf: lines(
    '; MaxProcs: 8',
    '; UnixStartTime: 1000000000',
    '1 0 50 100 4 -1 -1 4 200 -1 1 7 1 -1 -1 -1 -1 -1 extra',
    '2 10 0 30 -1 -1 -1 2 20 -1 1 8 1 -1 -1 -1 -1 -1 extra',
    '2 10 0 15 2 -1 -1 2 20 -1 2 8 1 -1 -1 -1 -1 -1 extra',
    '3 20 0 -1 1 -1 -1 1 20 -1 5 8 1 -1 -1 -1 -1 -1 extra',
  ),
  slurm: lines(
    'JobID|User|Submit|Start|End|Elapsed|Timelimit|State|AllocTRES|JobName',
    '7|ann|2025-03-01T10:00:00|2025-03-01T10:05:00|2025-03-02T11:05:00|1-01:00:00|2-00:00:00|COMPLETED|cpu=4,mem=8G,gres/gpu=1|"a|b',
    '7.batch||2025-03-01T10:05:00|2025-03-01T10:05:00|2025-03-02T11:05:00|1-01:00:00||COMPLETED|cpu=4,mem=8G|batch',
    '8_1|bo|2025-03-01T10:01:00|2025-03-01T10:01:00|2025-03-01T10:01:30|00:30|UNLIMITED|FAILED|cpu=2,mem=100M|x',
    '8_[2-9]|bo|2025-03-01T10:01:00|Unknown|Unknown|00:00:00|UNLIMITED|PENDING||x',
    '9|bo|2025-03-01T10:02:00|2025-03-01T10:02:00|Unknown|00:10:00|01:00:00|RUNNING|cpu=2|x',
  ),
  alibaba2017: lines('-5,15,3,4,10,Terminated,50,0.01', '20,30,3,5,1,Terminated,100,0.02', '25,0,4,6,2,Waiting,,'),
  alibaba2018: lines(
    'R2_1,2,j_1,1,Terminated,110,130,50,0.5',
    'M1,1,j_1,1,Terminated,100,110,100,0.5',
    'task_YWJj,1,j_2,12,Terminated,105,106,100,0.5',
    'J3_1_2,1,j_1,1,Terminated,130,140,100,0.5',
    'M1,1,j_3,1,Failed,100,0,100,0.5',
  ),
  'alibaba-gpu': lines(
    'name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time',
    'p0,2000,1024,2,1000,,LS,Running,0,110,10',
    'p1,500,256,1,250,T4,BE,Failed,5,25,5',
    'p2,500,256,0,0,,BE,Pending,6,30,',
  ),
  google2011: lines(
    '1000000,,11,0,,0,u=,2,9,0.5,0.25,0.001,0',
    '2000000,,11,0,77,1,u=,2,9,0.5,0.25,0.001,0',
    '5000000,,11,0,77,2,u=,2,9,0.5,0.25,0.001,0',
    '5000000,,11,0,,0,u=,2,9,0.5,0.25,0.001,0',
    '6000000,,11,0,78,1,u=,2,9,0.5,0.25,0.001,0',
    '7000000,,12,3,78,4,v=,0,0,0.1,0.1,0.001,0',
    '16000000,,11,0,78,4,u=,2,9,0.5,0.25,0.001,0',
  ),
  'azure-vms': lines('v1,s,d,0,600,90,25,80,Interactive,2,3.5', 'v2,s,d,300,600,90,50,80,Unknown,>24,>64'),
  'azure-functions': lines('app,func,end_timestamp,duration', 'a,f,10.5,0.5', 'a,g,9,4'),
  cloudygui: lines(
    'Job ID,Job Type,Task ID,Task Type,Priority,Dependencies,Instance ID,Instance Status,Instance Start Time,Instance End Time,CPU Required,Memory Required (MB),GPU Required,Disk Required (GB)',
    'j1,analytics,t1,analysis,2,,i1,terminated,2025-02-01 00:00:00,2025-02-01 00:10:00,2.50,100.00,0.00,1.00',
    'j1,analytics,t1,analysis,2,,i2,terminated,2025-02-01 00:00:00,2025-02-01 00:10:00,2.50,100.00,0.00,1.00',
    'j2,web_service,t2,frontend,1,"j1,j3",i3,terminated,2025-02-01 00:20:00,2025-02-01 00:21:00,1.00,100.00,0.00,1.00',
    'j3,web_service,t3,frontend,1,,i4,waiting,Not Started,Not Finished,1.00,100.00,0.00,1.00',
  ),
  opendc: lines(
    'id,submission_time,duration,cpu_count,cpu_capacity,mem_capacity',
    '1,1600000000000,60000,2,4000,2097152',
    '2,1600000030000,30000,1,2000,1048576',
  ),
  wfformat: JSON.stringify({
    schemaVersion: '1.5',
    workflow: {
      specification: { tasks: [{ id: 'b', parents: ['a'] }, { id: 'a', children: ['b', 'c'] }, { id: 'c' }] },
      execution: {
        tasks: [
          { id: 'a', runtimeInSeconds: 1.5, coreCount: 2 },
          { id: 'b', runtimeInSeconds: 0 },
          { id: 'c', runtimeInSeconds: 4 },
        ],
      },
    },
  }),
};

const START_S = 1_700_000_040;

/** Prometheus range JSON. A series is its labels, its first minute and its values; null leaves a sample out. */
export function matrix(...series) {
  const result = series.map(([metric, first, values]) => ({
    metric,
    values: values.flatMap((value, at) => (value === null ? [] : [[START_S + 60 * (first + at), String(value)]])),
  }));
  return JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } });
}

export const SERIES = {
  table: lines('timestamp,value', '2025-01-13 23:59:00,1.5', '2025-01-14 00:00:00,1200', '2025-01-14 00:01:00,3'),
  grafana: lines('"Time","web"', '1700000040000,1.5', '1700000100000,1200', '1700000160000,3'),
  prometheus: matrix([{ pod: 'a' }, 0, [1.5, 1200, 3]]),
  cloudwatch: JSON.stringify({
    MetricDataResults: [
      {
        Id: 'm',
        Label: 'Requests',
        Timestamps: ['2025-01-01T01:02:00+01:00', '2025-01-01T00:01:00Z'],
        Values: [3, 1200],
      },
      { Id: 'm', Label: 'Requests', Timestamps: ['2025-01-01T00:00:00+00:00'], Values: [1.5] },
    ],
  }),
  bitbrains: lines(
    'Timestamp [ms];\tCPU cores;\tCPU usage [MHZ]',
    '1376314846;\t2;\t1.5',
    '1376314906;\t2;\t1.2E3',
    '1376314966;\t2;\t3.0',
  ),
};

export const ACCESS_LOG = lines(
  ...['00:00:05 +0000', '00:00:50 +0000', '01:02:10 +0100'].map(
    (time, at) => `10.0.0.1 - - [01/Jul/2025:${time}] "GET /${at ? 'api/x' : ''} HTTP/1.1" 200 12 "-" "curl"`,
  ),
);
