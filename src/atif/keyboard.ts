// tmux reads keystrokes as a key's name only when they are nothing else.
const ENTER = /^(Enter|KPEnter|C-[mj]|\^[MJ])$/;
const INTERRUPT = /^(C-c|\^C)\n?$/;
const OTHER_KEY =
  /^(([CM]-)+\S+|\^[A-Z]|Escape|B?Tab|BSpace|Up|Down|Left|Right|Home|End|Page(Up|Down)|F\d\d?)\n?$/;

/** Unquoted, only a word in capitals counts, so that `1 << n` in a script opens nothing. */
const HEREDOC = /(?<!<)<<-?\s*(?:'(\w+)'|"(\w+)"|([A-Z_]{3,}\w*))/;

/** Gathers what Terminus types into whole commands, which may span several of its calls. */
export class Keyboard {
  private typed = "";

  /** Whether lines were entered that never made a whole command. */
  get hasOpenCommand(): boolean {
    return this.typed.includes("\n");
  }

  /** The command that the keystrokes complete, or "". Nothing means a key that only a terminal has. */
  type(keystrokes: string): string | undefined {
    if (INTERRUPT.test(keystrokes)) {
      this.typed = "";
      return "";
    }
    // A lone `q` leaves a pager, and a replay opens none.
    if (keystrokes === "q" && this.typed === "") return "";
    if (ENTER.test(keystrokes)) this.typed += "\n";
    else if (keystrokes === "Space") this.typed += " ";
    else if (OTHER_KEY.test(keystrokes) || hasControlCharacter(keystrokes)) return undefined;
    else this.typed += keystrokes.replace(/\r\n?/g, "\n");

    const end = this.typed.lastIndexOf("\n");
    const entered = this.typed.slice(0, Math.max(end, 0));
    if (awaitsMore(entered)) return "";
    this.typed = this.typed.slice(end + 1);
    return entered;
  }
}

function hasControlCharacter(text: string): boolean {
  return /[^\P{Cc}\t\n\r]/u.test(text);
}

function awaitsMore(lines: string): boolean {
  let delimiter: string | undefined;
  for (const line of lines.split("\n")) {
    if (delimiter === undefined) delimiter = HEREDOC.exec(line)?.slice(1).find(Boolean);
    else if (line.replace(/^\t+/, "") === delimiter) delimiter = undefined;
  }
  return delimiter !== undefined || lines.endsWith("\\");
}
