const STRING = /("(?:\\.|[^"\\])*")/.source;
const COMMENT = new RegExp(`${STRING}|//.*|/\\*[\\s\\S]*?\\*/`, 'g');
const TRAILING_COMMA = new RegExp(`${STRING}|,(?=\\s*[\\]}])`, 'g');

/** tsconfig.json and its kin may have comments and trailing commas. */
export const parseJsonc = (text: string): unknown =>
  JSON.parse(text.replace(COMMENT, '$1').replace(TRAILING_COMMA, '$1'));
