// The far end of a bare NATS round trip.
import { connect } from 'nats';

const connection = await connect({ servers: process.argv[2] });
connection.subscribe('bench.echo', { callback: (_error, message) => message.respond() });
await connection.flush();
console.log('ready');
