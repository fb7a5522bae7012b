// The least that any reader must do: read every line, and parse it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = process.argv[2];
for (const name of readdirSync(folder, { recursive: true })) {
  if (!name.endsWith('.jsonl')) continue;
  const bytes = readFileSync(join(folder, name));
  for (let from = 0, lf; (lf = bytes.indexOf(10, from)) !== -1; from = lf + 1) {
    try {
      JSON.parse(bytes.toString('utf8', from, lf));
    } catch {
      // A blank or damaged line.
    }
  }
}
