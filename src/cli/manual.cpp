#include <fmt/core.h>

#include "base/words.hpp"
#include "cli/output.hpp"
#include "target/chip.hpp"

// The man page and the shell completions, made from the same descriptions as the help.
namespace tickmark::cli {
namespace {

using Commands = std::vector<Command>;

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text)
    escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : std::string(1, c);
  return escaped;
}

Words spellings(const Option& option) {
  return option.alias.empty() ? Words{option.name} : Words{option.alias, option.name};
}

std::string man_page(const Commands& all) {
  std::string text = ".TH TICKMARK 1 \"\" \"Tickmark " TICKMARK_VERSION R"("
.SH NAME
tickmark \- count the cycles that code takes on a microcontroller
.SH SYNOPSIS
.B tickmark
.I command
.RI [ file ...]
.RI [ option ...]
.SH DESCRIPTION
Tickmark compiles C, C++ or assembly for a Cortex\-M or MSP430 chip, and measures it on a cycle\-exact
simulator or on a board.
Results go to standard output, and progress and warnings to standard error.
.SH COMMANDS
)";
  for (const auto& command : all) {
    text += fmt::format(".SS {}\n{}.\n", command.name, roff(command.summary));
    if (!command.example.empty()) text += fmt::format(".PP\n.EX\n{}\n.EE\n", roff(command.example));
    for (const auto& option : command.options) {
      text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(join_words(spellings(option))),
                          roff(option.positional() ? "" : option.value), roff(option.help));
      if (!option.choices.empty()) text += fmt::format("One of: {}.\n", roff(join_words(option.choices)));
    }
  }
  return text + R"(.SH EXIT STATUS
.IP 0
Done.
.IP 1
A check failed: a budget, a regression, constant time, a replayed case, or no bound exists.
.IP 2
Bad usage or input, including a compile error.
.IP 3
The measured code faulted or passed a limit, or the board cannot be reached.
.SH ENVIRONMENT
.IP NO_COLOR
Turns colour off.
)";
}

Words choices_of(const Option& option) {
  return option.name == "--target" ? target::chip_names() : option.choices;
}

std::string bash_completions(const Commands& all) {
  Words names;
  std::string values, options;
  for (const auto& command : all) {
    names.push_back(command.name);
    Words words{"--help"};
    for (const auto& option : command.options) {
      if (option.positional()) continue;
      words += spellings(option);
      if (const auto choices = choices_of(option); !choices.empty()) {
        values += fmt::format("    {}:{}:*) words='{}' ;;\n", command.name, option.name, join_words(choices));
      }
    }
    options += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, join_words(words));
  }
  return fmt::format(R"sh(_tickmark() {{
  local words=
  case ${{COMP_WORDS[1]}}:$3:$2 in
{}{}  esac
  [ "$COMP_CWORD" = 1 ] && words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _tickmark tickmark
)sh",
                     values, options, join_words(names));
}

std::string zsh_option(const Option& option, const std::string& name) {
  std::string help;
  for (const char c : option.help) help += c == ']' || c == ':' ? std::string{'\\', c} : std::string{c};
  const auto choices = choices_of(option);
  const auto values = choices.empty() ? "_files" : fmt::format("({})", join_words(choices));
  return fmt::format("{}{}[{}]{}", option.repeats ? "*" : "", name, help,
                     option.value.empty() ? "" : ":value:" + values);
}

std::string zsh_completions(const Commands& all) {
  Words names;
  std::string cases;
  for (const auto& command : all) {
    names.push_back(command.name + ':' + command.summary);
    Words words{"_arguments", "*:file:_files"};
    for (const auto& option : command.options) {
      if (option.positional()) continue;
      for (const auto& name : spellings(option)) words.push_back(zsh_option(option, name));
    }
    cases += fmt::format("  {}) {} ;;\n", command.name, join_words(words));
  }
  return fmt::format(R"sh(#compdef tickmark
local -a names=({})
(( CURRENT == 2 )) && {{ _describe command names; return }}
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)sh",
                     join_words(names), cases);
}

std::string fish_completions(const Commands& all) {
  std::string text;
  const auto add = [&](const Words& words) { text += "complete -c tickmark " + join_words(words) + '\n'; };
  for (const auto& command : all) {
    add({"-n", "__fish_use_subcommand", "-f", "-a", command.name, "-d", command.summary});
    for (const auto& option : command.options) {
      if (option.positional()) continue;
      Words words{"-n", "__fish_seen_subcommand_from " + command.name, "-d", option.help};
      for (const auto& name : spellings(option)) {
        words += name.starts_with("--") ? Words{"-l", name.substr(2)} : Words{"-s", name.substr(1)};
      }
      if (!option.value.empty()) words.push_back("-r");
      if (const auto choices = choices_of(option); !choices.empty())
        words += {"-f", "-a", join_words(choices)};
      add(words);
    }
  }
  return text;
}

int manual(const Arguments& arguments) {
  const std::map<std::string, std::string (*)(const Commands&)> writers{
      {"man", man_page}, {"bash", bash_completions}, {"zsh", zsh_completions}, {"fish", fish_completions}};
  write_output(arguments, writers.at(arguments.text("--format", "man"))(commands()));
  return done;
}

Command describe() {
  Options options = output_options();
  options.front().help = "Default: man";
  options.front().choices = {"man", "bash", "zsh", "fish"};
  return {"manual", "Print the man page, or completions for a shell", options, manual,
          "source <(tickmark manual --format bash)"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
