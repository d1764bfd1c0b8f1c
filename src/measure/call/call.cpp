#include "measure/call/call.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "measure/abi/convention.hpp"
#include "measure/call/assumed.hpp"
#include "measure/call/domain.hpp"
#include "measure/call/scalar.hpp"

namespace tickmark::measure {
namespace {

using program::Signature;
using program::Symbol;
using program::Type;

std::vector<const Symbol*> functions_named(const Variant& variant, const std::string& name) {
  const program::Program& program = variant.program();
  std::vector<const Symbol*> found = program.named(name);
  if (const auto kept = variant.built.kept.find(name); kept != variant.built.kept.end()) {
    const Symbol* function = program.function_at(kept->second & ~1U);
    std::erase_if(found,
                  [&](const Symbol* symbol) { return !function || symbol->address != function->address; });
    if (found.empty() && function) found = {function};
  }
  std::erase_if(found, [&](const Symbol* symbol) { return symbol->kind == Symbol::Kind::object; });
  if (!found.empty()) return found;
  if (program.symbols().empty())
    throw InputError("{} is stripped of its symbols; give the unstripped ELF, or its sources",
                     program.name());
  if (program.symbol(name)) throw InputError("{} is a variable, not a function", name);
  for (const Symbol& symbol : program.symbols()) {
    if (symbol.kind != Symbol::Kind::function || !symbol.name.starts_with(name + ".")) continue;
    throw InputError(
        "{} holds {} only as {}, a copy that the compiler fitted to its callers. Call that, or give the "
        "source "
        "file instead",
        program.name(), name, symbol.name);
  }
  throw InputError(
      "{} has no function named {}. {}{}", program.name(), name, program.suggest(name),
      variant.users_elf
          ? " The compiler may have inlined it or the linker dropped it; give its source file instead."
          : "");
}

// Named arguments past the parameters only give lengths.
bool takes(const Signature& signature, const syntax::Expression& expression) {
  const auto& arguments = expression.arguments;
  if (arguments.size() < signature.parameters.size()) return expression.bare;
  return signature.variadic ||
         std::all_of(arguments.begin() + std::ssize(signature.parameters), arguments.end(),
                     [](const auto& argument) { return !argument.name.empty(); });
}

// As in C++, a number with a point is a double unless it ends in `f`.
Type literal_type(const syntax::Argument& argument, unsigned pointer_size) {
  const Type type = written_type(argument, pointer_size);
  const syntax::Term* first = &argument.term;
  while (!first->parts.empty()) first = &first->parts.front();
  const bool has_suffix =
      (first->text.ends_with('f') || first->text.ends_with('F')) && !first->text.ends_with("inf");
  return is_floating(type) && argument.cast.empty() && !has_suffix
             ? written_type({.cast = "double"}, pointer_size)
             : type;
}

bool is_plain_int(const Type& type) { return type.name == "int" || type.name == "unsigned int"; }

// How well the arguments' spelling suits an overload; negative if it cannot take them.
int suitability(const program::Program& program, const Symbol& function,
                const syntax::Expression& expression) {
  const auto signature = program.signature(function);
  if (!signature) return 0;
  if (!takes(*signature, expression)) return -1;
  int score = 0;
  for (std::size_t i = 0; i < std::min(signature->parameters.size(), expression.arguments.size()); ++i) {
    const Type written = literal_type(expression.arguments[i], program.pointer_size());
    Type wanted = signature->parameters[i].type;
    if (wanted.kind == Type::Kind::reference && written.kind != Type::Kind::pointer)
      wanted = Type(wanted.target.at(0));
    if (wanted.kind == Type::Kind::reference) wanted.kind = Type::Kind::pointer;
    if (wanted.kind != written.kind) continue;
    const bool is_alike = wanted.size == written.size && wanted.is_signed == written.is_signed;
    // On Arm, int and long are alike, and int32_t is long.
    const std::string& cast = expression.arguments[i].cast;
    const bool is_spelt_so = is_plain_int(wanted) == (cast.empty() || cast == "int" || cast == "unsigned");
    score += 8 + 4 * is_alike + (is_alike && is_spelt_so);
  }
  return score;
}

const Symbol& choose_function(const Variant& variant, const syntax::Expression& expression) {
  const auto candidates = functions_named(variant, expression.function);
  std::multimap<int, const Symbol*, std::greater<>> ranked;
  std::string list;
  for (const Symbol* symbol : candidates) {
    ranked.emplace(candidates.size() == 1 ? 0
                                          : 2 * suitability(variant.program(), *symbol, expression) +
                                                (symbol->global && symbol->parameters.empty()),
                   symbol);
    list += fmt::format("\n  {}{}  ({})", symbol->name, symbol->parameters, symbol->linkage);
  }
  if (ranked.count(ranked.begin()->first) == 1) return *ranked.begin()->second;
  throw InputError(
      "{} could be any of these. Choose with a cast such as (float)1, or use the name in parentheses:{}",
      expression.function, list);
}

std::string declaration(const std::string& name, const Signature& signature) {
  std::string list;
  for (const auto& [parameter, type, arrival] : signature.parameters) {
    list += (list.empty() ? "" : ", ") + type.name +
            (parameter.empty() || type.name.ends_with('*') ? "" : " ") + parameter;
  }
  return fmt::format("{}({}{})", name, list, signature.variadic ? ", ..." : "");
}

// The arguments of an ellipsis, with C's promotions.
void add_variadic(Signature& signature, const syntax::Expression& expression, unsigned pointer_size) {
  for (std::size_t i = signature.parameters.size(); i < expression.arguments.size(); ++i) {
    const Type type = written_type(expression.arguments[i], pointer_size);
    signature.parameters.push_back(
        {"", is_floating(type) ? written_type({.cast = "double"}, pointer_size) : type});
  }
}

// Says which it is, and makes the expressions that we print choose it again.
void pin_overload(Call& call) {
  call.notes.push_back(fmt::format("This is the overload {}{}.", call.name, call.function.parameters));
  for (Argument& argument : call.arguments) {
    const Type& type = argument.type;
    if (type.kind == Type::Kind::floating) argument.cast = type.size == 4 ? "float" : "double";
    if (type.kind == Type::Kind::integer)
      argument.cast = fmt::format("{}int{}_t", type.is_signed ? "" : "u", 8 * type.size);
    if (is_plain_int(type)) argument.cast = type.is_signed ? "int" : "unsigned";
  }
}

void check_lengths_are_used(const Call& call) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const bool used =
        call.arguments[i].passed || std::ranges::any_of(call.arguments, [&](const Argument& other) {
          return std::ranges::count(other.buffers, i, &Buffer::length_from) != 0;
        });
    if (!used) throw InputError("{} has no parameter for the argument {}", call.name, call.arguments[i].name);
  }
}

// `name=` only labels an argument, so one that names another parameter is a misunderstanding.
void check_order(const syntax::Expression& expression, const Signature& signature) {
  for (std::size_t i = 0; i < std::min(expression.arguments.size(), signature.parameters.size()); ++i) {
    const std::string& name = expression.arguments[i].name;
    if (name.empty() || name == signature.parameters[i].name) continue;
    if (std::ranges::count(signature.parameters, name, &program::Parameter::name) != 0) {
      throw InputError("write the arguments in the order of {}", declaration(expression.function, signature));
    }
  }
}

void collect_names(const syntax::Term& term, syntax::Term::Kind kind, std::vector<std::string>& names) {
  static const Words keywords{"any", "true", "false", "NULL", "nullptr"};
  if (term.kind == kind && std::ranges::count(keywords, term.text) == 0) names.push_back(term.text);
  if (term.kind != syntax::Term::Kind::set) return;
  for (const auto& part : term.parts) collect_names(part, kind, names);
}

}  // namespace

std::vector<std::string> names_in(std::string_view expression) {
  const auto parsed = syntax::parse(expression);
  std::vector<std::string> names{parsed.function};
  for (const auto& argument : parsed.arguments)
    collect_names(argument.term, syntax::Term::Kind::address, names);
  return names;
}

std::vector<std::string> constants_in(std::string_view expression) {
  std::vector<std::string> names;
  for (const auto& argument : syntax::parse(expression).arguments)
    collect_names(argument.term, syntax::Term::Kind::name, names);
  return names;
}

const Symbol& find_function(const Variant& variant, const std::string& name) {
  return choose_function(variant, {.function = name, .bare = true});
}

Call resolve_call(const Variant& variant, std::string_view text) {
  const program::Program& program = variant.program();
  syntax::Expression expression = syntax::parse(text);
  Call call{.name = expression.function, .function = choose_function(variant, expression)};

  auto declared = program.signature(call.function);
  if (!declared) declared = helper_signature(program, call.function);
  if (!declared && std::exchange(expression.bare, false))
    expression.arguments = arguments_read_by(variant, call.function.address);
  Signature signature = declared ? *declared : assumed_signature(variant, call.function, expression);
  if (!declared) {
    call.notes.push_back(fmt::format("There is no debug information for {}, so it is taken to be {} {}.",
                                     call.name, signature.result.name, declaration(call.name, signature)));
  }
  const std::size_t fixed = signature.parameters.size();
  if (!takes(signature, expression)) {
    throw InputError("{} takes {} argument{}, not {}", declaration(call.name, signature), fixed,
                     fixed == 1 ? "" : "s", expression.arguments.size());
  }
  check_order(expression, signature);
  if (expression.bare) expression.arguments.assign(fixed, {.term = {syntax::Term::Kind::name, "any"}});
  if (signature.variadic) add_variadic(signature, expression, program.pointer_size());

  call.result = signature.result;
  call.word_bytes = program.pointer_size();
  call.arguments = resolve_arguments(variant, expression, signature.parameters);
  check_lengths_are_used(call);
  lay_out(variant, signature, fixed, call);
  if (!declared) check_assumed_types(variant, call);
  if (functions_named(variant, call.name).size() > 1 && !call.function.parameters.empty()) pin_overload(call);
  call.site = place_call(variant, call.function.address);
  return call;
}

result::Arguments Call::describe(const Input& input) const {
  result::Arguments values;
  for (std::size_t i = 0; i < layout.arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    values.push_back(argument.is_buffer()       ? result::value_of(input.buffers[i])
                     : !argument.symbol.empty() ? argument.symbol
                                                : describe_value(argument.type, input.values[i]));
  }
  return values;
}

std::string Call::expression(const Input& input) const { return expression(describe(input)); }

std::string Call::expression(const result::Arguments& values) const {
  std::string list;
  for (std::size_t i = 0; i < values.size(); ++i) {
    list += (i == 0 ? "" : ", ") + (arguments[i].cast.empty() ? "" : "(" + arguments[i].cast + ")") +
            result::to_text(values[i]);
  }
  return fmt::format("{}({})", name, list);
}

std::unique_ptr<Abi> make_abi(const program::Program& program) {
  return program.isa() == program::Isa::msp430 ? make_msp430_abi(program) : make_arm_abi();
}

}  // namespace tickmark::measure
