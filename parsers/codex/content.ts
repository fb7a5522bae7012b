/** Text from Codex's content parts, with images replaced. */
import { IMAGE_PLACEHOLDER } from '../calls.ts';
import { asArray, asObject, asString } from '../json.ts';

const DATA_URL = /data:image\/[\w.+-]{1,40};base64,[\w+/=]+/g;
const MCP_IMAGE_DATA = /("data":\s?")[\w+/=]{64}[\w+/=]*/g;

/** Takes a string or a list of parts. */
export function contentText(content: unknown): string {
  if (typeof content === 'string') return content;
  let joined = '';
  for (const item of asArray(content)) {
    const part = asObject(item);
    const text = asString(part?.type)?.endsWith('image') ? IMAGE_PLACEHOLDER : asString(part?.text);
    if (text) joined += joined === '' || joined.endsWith('\n') ? text : `\n${text}`;
  }
  return joined;
}

/** Scripts and MCP servers can print an image as text. */
export function withoutImages(text: string): string {
  const plain = text.includes(';base64,') ? text.replace(DATA_URL, IMAGE_PLACEHOLDER) : text;
  return plain.includes('"image/') ? plain.replace(MCP_IMAGE_DATA, `$1${IMAGE_PLACEHOLDER}`) : plain;
}
