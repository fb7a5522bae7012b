import { Argument, Option, type Command } from 'commander';
import { listArgument, secondsArgument } from '../arguments.ts';

export function destinationCommands(program: Command): void {
  const destination = program.command('destination').description('add, list, remove or retry where records are sent');
  destination
    .command('add')
    .description('check a destination, and start sending to it')
    .addArgument(new Argument('<type>').choices(['http', 'loom', 'clickhouse', 'otlp']))
    .argument('[url]', 'its address')
    .addOption(new Option('--url <url>').hideHelp())
    .option('--name <name>', 'what to call it (default: its type)')
    .option('--token <token>', 'a bearer token or password, saved in config')
    .option('--token-file <path>', 'a file that holds the token, read at each upload')
    .option('--history', 'send the past too')
    .addOption(new Option('--since <date>', 'send what happened since this date').conflicts('history'))
    .option('--include <pattern>', 'send only this repository or path (repeatable)', listArgument)
    .option('--exclude <pattern>', 'never send this repository or path (repeatable)', listArgument)
    .addOption(
      new Option(
        '--content <content>',
        'metadata sends no text, commands or paths (default: full, but metadata for otlp)',
      ).choices(['full', 'metadata']),
    )
    .option('--no-check', 'save it without trying the connection')
    .optionsGroup('Enrolment:')
    .option('--user <user>', "whose records these are (default: git's e-mail)")
    .option('--device <name>', 'what to call this machine (default: a random id)')
    .option('--ephemeral', 'this machine is short-lived, so `fleet` never calls it silent')
    .option('--install', 'then wire the coding agents and start the daemon, as `install` does')
    .optionsGroup('ClickHouse:')
    .option('--username <username>', 'the database user, whose password is the token (default: default)')
    .option('--database <database>', 'where the table is (default: sessiontail)')
    .option('--cluster <cluster>', 'create a replicated table on this cluster')
    .option('--print-schema', 'only print the SQL, for an administrator to run')
    .optionsGroup('OTLP:')
    .option('--header <name=value>', 'send this header; {token} stands for the token (repeatable)', listArgument)
    .optionsGroup('Loom:')
    .option('--org <org>', "the organisation (default: the Loom plugin's)")
    .option('--namespace <namespace>', "the namespace (default: the Loom plugin's)")
    .option('--signup', 'with no token, ask the server for one; this sends your user and host names')
    .action(async (type, url, flags) => (await import('./add.ts')).add(type, url, flags));
  destination
    .command('list')
    .description('show each destination and its backlog')
    .option('--json', 'print JSON')
    .action(async (flags) => (await import('./manage.ts')).list(flags));
  destination
    .command('remove <name>')
    .description('stop sending to a destination, and drop its queue')
    .action(async (name) => (await import('./manage.ts')).remove(name));
  destination
    .command('retry [name]')
    .description('queue parked records again, and end a pause (default: every destination)')
    .action(async (name) => (await import('./manage.ts')).retry(name));

  program
    .command('flush')
    .description('upload what is queued')
    .option('--timeout <seconds>', 'exit 1 if anything remains after this long', secondsArgument, 60)
    .option('--final', 'first catch up and end open sessions, for CI and containers')
    .option('--json', 'print JSON')
    .action(async (flags) => (await import('./flush.ts')).flush(flags));
}
