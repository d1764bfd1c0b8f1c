// Calls whose signatures do not tell the whole story.

#include "measure/measuring.hpp"

namespace tickmark::test {
namespace {

using testing::ElementsAre;

const std::string conventions = "tests/measure/firmware/conventions.cpp",
                  local = "tests/measure/firmware/local.c";
const std::string one_two = "hex(\"0100000002000000\")";

void expect_from_both_compilers(const std::string& call, const std::string& value) {
  const Words values =
      returned(measured({"run", conventions, "--call", call, "--cc", "arm-none-eabi-gcc", "--cc", "clang"}));
  EXPECT_THAT(values, ElementsAre(value, value)) << call;
}

TEST(Convention, AnObjectIsConvertedToItsBase) {
  expect_from_both_compilers("Gain::apply(&stage, 2)", "14");
  expect_from_both_compilers("gain_of(&plugin)", "7");
  expect_refusal({"run", conventions, "--call", "gain_of(&shared)"}, "virtual or repeated base");
}

TEST(Convention, StructsGoWhereTheirAttributesPutThem) {
  expect_from_both_compilers("packed(0, " + one_two + ")", "2");
  expect_from_both_compilers("plain(0, " + one_two + ")", "1");
  expect_from_both_compilers("packed_on_stack(0, 0, 0, 0, 0, " + one_two + ")", "2");
  expect_from_both_compilers("padded(hex(\"0000803f 00000040 00000000 00000000\"))", "3.0");
  expect_from_both_compilers(R"(sum(hex("01000000"), hex("02000000")))", "3");
  expect_from_both_compilers("tagged(zeros(1), 5)", "5");
}

TEST(Convention, AFunctionMayHaveItsOwn) {
  expect_from_both_compilers("halve(3)", "1.5");
  expect_from_both_compilers("convert(3)", "3.0");
}

TEST(Convention, OverloadsAreChosenAsInCpp) {
  EXPECT_THAT(
      returned(measured({"run", conventions, "--call", "precision(1.5)", "--call", "precision(1.5f)"})),
      ElementsAre("64", "32"));
  EXPECT_THAT(returned(measured({"run", conventions, "--call", "Counter::next(&stage, 1.5f)"})),
              ElementsAre("-1"));
  EXPECT_THAT(returned(measured({"run", conventions, "--call", "rank(3)", "--call", "rank((int32_t)3)"})),
              ElementsAre("1", "2"));
  const auto worst = measured({"worst", conventions, "--call", "precision(2.0f)"});
  EXPECT_THAT(worst.at(0).search->reproduce, testing::HasSubstr("precision((float)2"));
}

TEST(Convention, ALocalFunctionIsCalledOnlyAsItsCallersDo) {
  const Scratch scratch;
  const std::string elf = scratch.write("local.elf", "");
  for (const Words& options : {Words{}, Words{"--cc", "clang", "--flags=-O3 -mfloat-abi=softfp"}}) {
    ASSERT_EQ(run_tickmark(Words{"build", local, "-o", elf} + options).status, 0);
    const std::string constant = options.empty() ? "constant.constprop.0" : "constant";
    EXPECT_THAT(returned(measured({"run", elf, "--call", constant + "(5, 2)", "--call",
                                   "intact(1, 2, 3, 4, 5)", "--call", "scaled(3)", "--call", "tripled(3)"})),
                ElementsAre("30", "29", "6.0", "9.0"));
    expect_refusal({"run", elf, "--call", constant + "(4, 2)"}, "times is always 5");
    expect_refusal({"run", elf, "--call", "dropped(1, 2)"}, "to its callers");
    expect_refusal({"run", elf, "--call", "promoted(" + one_two + ", 2)"}, "to its callers");
  }
  ASSERT_EQ(run_tickmark({"build", local, "-o", elf, "--target", "openmsp430"}).status, 0);
  expect_refusal({"run", elf, "--target", "openmsp430", "--call", "constant(4, 2)"}, "to its callers");
}

TEST(Convention, AnAssumedTypeIsHeldAgainstTheCode) {
  const Scratch scratch;
  const std::string elf = scratch.write("bare.elf", "");
  ASSERT_EQ(run_tickmark({"build", conventions, "--call", "twice(1)", "-o", elf}).status, 0);
  ASSERT_EQ(run_process({"arm-none-eabi-strip", "--strip-debug", elf}).status, 0);
  expect_refusal({"run", elf, "--call", "twice(1)"}, "reads a float");
  EXPECT_THAT(returned(measured({"run", elf, "--call", "twice((float)1)"})), ElementsAre("2.0"));
  EXPECT_EQ(measured({"run", elf, "--call", "twice"}).at(0).inputs, 1000U);
}

TEST(Convention, AssumedFloatsAreWhereTheCodeHasThem) {
  const Scratch scratch;
  const std::string file = scratch.write("convert.s",
                                         ".syntax unified\n.thumb\n"
                                         "widen: vmov s0, r0\nvcvt.f32.s32 s0, s0\nbx lr\n"
                                         "narrow: vcvt.s32.f32 s0, s0\nvmov r0, s0\nbx lr\n"
                                         "negate: eor r0, r0, #0x80000000\nbx lr\n");
  EXPECT_THAT(returned(measured(
                  {"run", file, "--call", "widen(3)", "--call", "narrow(2.5)", "--call", "negate(2.5)"})),
              ElementsAre("3.0", "2", "-2.5"));
}

TEST(Convention, ArmsHelpersHaveKnownTypes) {
  EXPECT_THAT(
      returned(measured({"run", "--call", "__aeabi_dadd(1.5, 2.5)", "--call", "__aeabi_uldivmod(10, 3)",
                         "--call", "__aeabi_d2iz(7.5)", "--call", "__muldf3(2, 3)"})),
      ElementsAre("4.0", "3", "7", "6.0"));
}

}  // namespace
}  // namespace tickmark::test
