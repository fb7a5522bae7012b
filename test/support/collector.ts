import { startReceiver } from './receiver.ts';

/** An OTLP/HTTP receiver. A request's body is one line of JSON, so it is one of `accepted`. */
export async function startCollector(answer = undefined) {
  const collector = await startReceiver(answer);
  const url = `http://127.0.0.1:${collector.port}`;
  return Object.assign(collector, {
    url,
    destination: (more = {}) => ({ name: 'traces', type: 'otlp', url, since: 'all', ...more }),
    spans: () => collector.accepted.flatMap(spansIn),
  });
}

/** With each span's attributes as a plain object. */
export function spansIn({ resourceSpans }) {
  const plain = ({ key, value }) => [key, 'intValue' in value ? Number(value.intValue) : Object.values(value)[0]];
  return resourceSpans
    .flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans))
    .map((span) => ({ ...span, attributes: Object.fromEntries(span.attributes.map(plain)) }));
}
