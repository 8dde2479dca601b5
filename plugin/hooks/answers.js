// This hooks module shows the answers of /sessions as a command's output. A plain hook can answer only by blocking the prompt,
// which the client shows as a failure. Where the module does not load, or gets no answer, the plain hook still answers.

// `ccs setup` puts the binary's path here.
const program = "ccs"

const ourCommands = /^sessions(:.*)?$/
// This gives something to the model, which is the plain hook's job. So does /sessions:resume, when ccs has no answer to show.
const searchSkill = "sessions:session-search"
const timeoutMs = 120000

// A command's output goes to the model with the next prompt. So the output is only a placeholder, and the answer is drawn over it.
const answersByPlaceholder = new Map()

// The typed command goes to the model too. So an ellipsis is stored in place of its arguments, and they are drawn above the answer.
const storedArguments = /(?<=<command-args>)[^]+(?=<\/command-args>)/
// This is set from an answer until the client stores the command that asked for it.
let hasJustAnswered = false

const stylesByCode = {
  1: { bold: true },
  2: { dimColor: true },
  3: { italic: true },
  4: { underline: true },
  31: { color: "red" },
  32: { color: "green" },
  33: { color: "yellow" },
  34: { color: "blue" },
  35: { color: "magenta" },
  36: { color: "cyan" },
}

// askCcs sends ccs the event that the plain hook would get, and returns its answer if it has one.
async function askCcs($, command) {
  const { transcriptPath } = await $.session.info()
  const event = {
    hook_event_name: "UserPromptExpansion",
    session_id: await $.session.id(),
    transcript_path: transcriptPath,
    cwd: await $.session.cwd(),
    command_name: command.command,
    command_args: command.args,
  }
  const env = { COLUMNS: String(command.presentation.columns - 2) }
  const result = await $.process.run([program, "hook", "--plugin"], { stdin: JSON.stringify(event), env, timeoutMs })
  return JSON.parse(result.stdout).reason
}

// styledRuns turns a line with colour codes into the client's elements.
function styledRuns(Text, line) {
  const runs = []
  let style = {}
  for (const [i, part] of line.split(/\x1b\[([\d;]*)m/).entries()) {
    const isText = i % 2 === 0
    if (!isText) {
      for (const code of part.split(";").map(Number)) {
        style = code === 0 ? {} : { ...style, ...stylesByCode[code] }
      }
    } else if (part !== "") {
      runs.push(h(Text, style, part))
    }
  }
  return runs.length > 0 ? runs : [" "]
}

export function register(on) {
  on("command.run", { command: ourCommands }, async ($, command, next) => {
    const isTypedInTerminal = command.origin?.kind === "composer"
    if (!isTypedInTerminal || command.command === searchSkill) {
      return next(command)
    }
    const answer = await askCcs($, command).catch(() => "")
    if (!answer) {
      return next(command)
    }
    const placeholder = `(answered on the user's screen at ${new Date().toISOString()})`
    const typed = command.args ? `\x1b[2m/${command.command} ${command.args}\x1b[0m\n` : ""
    answersByPlaceholder.set(placeholder, typed + answer)
    hasJustAnswered = true
    return { text: placeholder }
  }).catch(($, command, next) => next(command))

  on("session.append", { door: "command" }, async ($, row, next) => {
    const [block, ...others] = row.message.content
    if (!hasJustAnswered || !block?.text?.includes("<command-name>/sessions")) {
      return next(row)
    }
    hasJustAnswered = false
    const withoutArguments = { ...block, text: block.text.replace(storedArguments, "…") }
    return next({ ...row, message: { ...row.message, content: [withoutArguments, ...others] } })
  })

  on("ui.render", { component: "CommandOutput" }, async ($, row, next) => {
    const answer = answersByPlaceholder.get(row.props.text.replace(/^sessions: /, ""))
    if (!answer) {
      return next(row)
    }
    const { Box, Text } = $.ui.resolve(row)
    const lines = answer.split("\n").map((line) => h(Text, {}, ...styledRuns(Text, line)))
    return h(Box, {}, h(Text, { dimColor: true }, "  ⎿  "), h(Box, { flexDirection: "column", flexShrink: 1 }, ...lines))
  })
}
