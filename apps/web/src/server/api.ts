import { createReadStream } from 'node:fs';
import { PassThrough, type Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import type { Entry } from '../answers.ts';
import { dataFile, draft, viewRequest, workRequest } from '../requests.ts';
import type { WorkerSetup } from '../worker/messages.ts';
import { Workspace } from '../workspace.ts';
import { Shelf } from './shelf.ts';
import { saveUpload, tooLarge } from './uploads.ts';
import { WorkQueue } from './work-queue.ts';
import { WorkerProcess } from './worker-process.ts';

const MOST_SIDE_BY_SIDE = 8;
type Named = { Params: { id: string; name: string } };

/** The routes under /api. None does heavy work on this thread. */
export async function api(app: FastifyInstance, setup: WorkerSetup): Promise<void> {
  const workspace = new Workspace(setup.workspace, setup.hosts);
  const shelf = new Shelf(workspace);
  const queue = new WorkQueue(setup, shelf);
  /** Answers questions, so that they never wait behind a run. */
  const desk = new WorkerProcess(setup);
  app.addHook('onClose', async () => {
    queue.close();
    desk.kill();
  });
  // A plug-in that cannot load is reported before the server listens.
  await desk.call('setup', {});

  app.get('/setup', () => desk.call('setup', {}));
  app.get('/files', () => workspace.files());
  app.post('/recognise', ({ body }) => desk.call('recognise', dataFile.parse(body)));
  app.post('/inspect', ({ body }) => desk.call('inspect', dataFile.parse(body)));
  app.post('/open', ({ body }) => desk.call('open', dataFile.parse(body)));
  app.post('/hosts', ({ body }) => desk.call('proposeHosts', draft.parse(body)));
  app.post('/check', ({ body }) => desk.call('check', draft.parse(body)));

  app.addContentTypeParser('application/octet-stream', (_, stream, done) => done(null, stream));
  app.put<Named>('/uploads/:name', async ({ params, headers, body }) => {
    z.object({ 'content-type': z.literal('application/octet-stream') }).parse(headers);
    if (Number(headers['content-length']) > setup.maxUploadBytes) throw tooLarge(setup.maxUploadBytes);
    return { path: await saveUpload(workspace, params.name, body as Readable, setup.maxUploadBytes) };
  });

  app.get('/results', async () => (await shelf.list()).map((entry) => queue.entry(entry.id) ?? entry));
  app.post('/results', ({ body }) => queue.add(workRequest.parse(body)));
  app.get<Named>('/results/:id', async ({ params: { id } }) => {
    const live = queue.entry(id);
    return { ...(await shelf.detail(id)), ...(live && { error: undefined, ...live }) };
  });
  app.post<Named>('/results/:id/:name', async ({ params }) => {
    await queue.control(params.id, z.enum(['pause', 'resume', 'cancel']).parse(params.name));
    return {};
  });
  app.get<Named>('/results/:id/view', ({ params, query }) =>
    desk.call('view', { folder: shelf.pathOf(params.id), ...viewRequest.parse(query) }),
  );
  app.get<Named>('/results/:id/files/:name', ({ params: { id, name } }, reply) =>
    reply
      .header('content-disposition', `attachment; filename*=UTF-8''${encodeURIComponent(name).replaceAll("'", '%27')}`)
      .type('application/octet-stream')
      .send(createReadStream(shelf.pathOf(id, name))),
  );
  app.post('/side-by-side', ({ body }) => {
    const ids = z.array(z.string()).min(2).max(MOST_SIDE_BY_SIDE).parse(body);
    return desk.call('sideBySide', { folders: ids.map((id) => shelf.pathOf(id)) });
  });

  app.get('/events', (_, reply) => {
    const events = new PassThrough();
    const watcher = (entry: Entry) => {
      // A reader that has fallen behind misses progress, but never an ending.
      if (!(entry.progress && events.writableNeedDrain)) events.write(`data: ${JSON.stringify(entry)}\n\n`);
    };
    queue.watchers.add(watcher);
    reply.raw.on('close', () => queue.watchers.delete(watcher));
    events.write('retry: 1000\n\n');
    return reply.type('text/event-stream').send(events);
  });
}
