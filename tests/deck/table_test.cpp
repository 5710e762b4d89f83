#include <fstream>

#include <unistd.h>

#include <meshpack/deck/table.hpp>

#include "deck_support.hpp"

namespace meshpack::test {
namespace {

class TableFile : public testing::Test {
 protected:
  ~TableFile() override { std::filesystem::remove(path); }

  std::vector<TableRow> rows_in(const std::string& bytes, int columns = 2) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return read_table(path, columns);
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("meshpack_table_" + std::to_string(getpid()));
};

TEST_F(TableFile, GivesTheSameNumbersHoweverItWasSaved) {
  const std::string forms[] = {
      "4 -21.5\n4.125 -22\n",
      "  4   -21.5  \r\n\r\n4.125\t\t-22",
      "\uFEFF4,-21.5\r4.125,-22\r",
      utf16_bytes(u"\uFEFFT\t\u039B\r\n4\t\u221221.5\r\n4.125\t\u221222\r\n", false),
      "0.4D+01 -2.15d1\n+4125e-3 -22.\n",
      "4 , -21.5,\n,,\n4.125, -22,,\n",
      ",T,,L\n,4,,-21.5\n,4.125,,-22\n",
      "\"log T\",\"log L\"\n\"4\",\"-21.5\"\n\"4.125\",\"-22\"\n",
      "sep=;\nT;L\n4;-21,5\n4,125;-22\n",
      "4\t-21,5\n4,125\t-22\n",
      "4,\"-21,5\"\n\"4,125\",-22\n",
      "Rates for Z = 1.0\nlog T, log L\n-----\n4 -21.5\n4.125 -22\n",
      "% 1 2\n! 3 4\n4 -21.5 # 5; 6\n#7 8\n4.125 -22 ! caf\xE9\n"};
  for (const std::string& bytes : forms) {
    SCOPED_TRACE(bytes);
    EXPECT_THAT(rows_in(bytes),
                testing::ElementsAre(testing::FieldsAre(testing::_, std::vector{4.0, -21.5}),
                                     testing::FieldsAre(testing::_, std::vector{4.125, -22.0})));
  }
}

TEST_F(TableFile, RowsKnowTheirLines) {
  EXPECT_THAT(rows_in("T\r\n\r\n\u20131\r\n# no row\r\n2", 1),
              testing::ElementsAre(testing::FieldsAre(3, std::vector{-1.0}),
                                   testing::FieldsAre(5, std::vector{2.0})));
  EXPECT_THAT(rows_in("T L\n"), testing::IsEmpty());
}

TEST_F(TableFile, NeverDropsOrShiftsARow) {
  const std::tuple<std::string, std::string, std::string> faults[] = {
      {"1 2\n3\n", ":2:", "it has 1"},
      {"1 2 3\n", ":1:", "it has 3"},
      {"1 2 the first of many\n", ":1:", "it has 6"},
      {"1,2\n3,\n", ":2:", "it has 1"},
      {"1,2,\n3,,4\n", ":2:", "other cells empty than line 1"},
      {"1,5;2\n3,5;\n", ":2:", "split at ';', it has 1"},
      {"1,5\t2\n3,5\t\n", ":2:", "split at blanks, it has 1"},
      {"1,5,2,5\n", ":1:", "with a point"},
      {"1;2\n1,250;3\n", ":2:", "ambiguous"},
      {"1.250;2,5\n", ":1:", "ambiguous"},
      {"about 1.5,2\n3,4\n", ":1:", "'about 1.5'"},
      {"l.5 2\n3 4\n", ":1:", "'l.5'"},
      {"NaN -inf\n3 4\n", ":1:", "not finite"},
      {"NA,NA\n3,4\n", ":1:", "'NA'"},
      {"1,2\n#N/A,4\n", ":2:", "'#N/A'"},
      {"1,2\n#DIV/0!,#REF!\n", ":2:", "'#DIV/0!'"},
      {"1 2%\n", ":1:", "'2%'"},
      {"1 1e999\n", ":1:", "out of range"},
      {"1 2\nT L\n3 4\n", ":2:", "'T'"},
      {"PK\x03\x04", ":", "save the table as text"}};
  for (const auto& fault : faults) {
    const std::string error = input_error_of([&] { rows_in(std::get<0>(fault)); });
    EXPECT_THAT(error, mentions(path.string() + std::get<1>(fault), std::get<2>(fault)));
  }
}

TEST_F(TableFile, RefusesAMissingFile) {
  EXPECT_THAT(input_error_of([&] { read_table(path, 2); }),
              mentions(path.string(), "cannot read the table"));
}

}  // namespace
}  // namespace meshpack::test
