#include <doctest/doctest.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/scripts.h"
#include "decode/constraints.h"
#include "decode/script_selection.h"
#include "decode/word_decoder.h"
#include "line_logits.h"
#include "pipeline/page_scripts.h"
#include "pipeline/writing_direction.h"
#include "support.h"
#include "tiny_model.h"

namespace ocrfast {
namespace {

using testing::FrameAlternative;

Homoglyphs make_homoglyphs() {
  Homoglyphs homoglyphs;
  for (TextView group : {U"AАΑ", U"CС", U"HНΗ", U"IІΙ", U"OОΟ", U"PРΡ", U"TТΤ", U"XХΧ", U"aа",
                         U"cс", U"eе", U"iі", U"oоο", U"pр", U"sѕ", U"xх", U"yу", U"κк", U"µμ"}) {
    homoglyphs.add_group(group[0], group.substr(1));
  }
  return homoglyphs;
}

/// Returns the network that the encoder gives for `text`. A `frame` is an index into `text`.
decode::ConfusionNetwork encode_text(TextView text, std::vector<FrameAlternative> alternatives) {
  Text frames, alphabet;
  for (char32_t character : make_homoglyphs().fold_text(text)) frames += {character, U'~'};
  Text characters = frames;
  for (FrameAlternative& each : alternatives) each.frame *= 2, characters += each.character;
  for (char32_t c : characters) alphabet.append(c != U'~' && alphabet.find(c) == Text::npos, c);
  decode::Lattice lattice;
  lattice.fill(testing::build_logits(alphabet, frames, alternatives));
  decode::ConfusionNetwork network;
  network.add_lattice(lattice, alphabet);
  return network;
}

Text join_words(const std::vector<Word>& words) {
  Text text;
  for (const Word& word : words) text += (text.empty() ? U"" : U" ") + word.text;
  return text;
}

Text select_text(TextView text, const std::vector<FrameAlternative>& alternatives = {},
                 const std::vector<std::string>& tags = {}) {
  decode::ConfusionNetwork network = encode_text(text, alternatives);
  decode::select_scripts({make_homoglyphs(), decode::make_language_hint(tags)}, network);
  return join_words(decode::decode_words({}, {}, network, 0, network.size()));
}

/// Each character is 10 pixels wide and high, and `gap` pixels from the next.
Word make_word(TextView text, int left, int gap = 1) {
  Word word;
  word.text = text;
  for (size_t i = 0; i < text.size(); ++i, left += 10 + gap) {
    word.characters.push_back({.box = {left, 0, left + 10, 10}});
    word.box.include(word.characters.back().box);
  }
  return word;
}

std::vector<RecognizedSegment> make_segments(const std::vector<TextView>& texts) {
  std::vector<RecognizedSegment> segments;
  for (TextView text : texts) segments.push_back({.region = {}, .words = {make_word(text, 0)}});
  return segments;
}

TEST_CASE("detect_script ignores Latin terms and Greek symbols") {
  CHECK(detect_script(U"Zażółć 5 kΩ") == "Latn");
  CHECK(detect_script(U"Установка Debian GNU/Linux") == "Cyrl");
  CHECK(detect_script(U"Καλημέρα") == "Grek");
  CHECK(detect_script(U"安装 Debian") == "Hani");
  CHECK(detect_script(U"東京に行く") == "Jpan");
  CHECK(detect_script(U"한국어") == "Hang");
  CHECK(detect_script(U"47 Ω") == "Zyyy");
  CHECK(detect_script(U"\uFFFD\uFFFD 12") == "Zzzz");
}

TEST_CASE("Homoglyphs maps between the letters of a group") {
  Homoglyphs homoglyphs = make_homoglyphs();
  CHECK(homoglyphs.fold_text(U"Сок μ") == U"Coκ µ");
  CHECK(homoglyphs.find_variant(U'κ', Script::kCyrillic) == U'к');
  CHECK(homoglyphs.find_variant(U'κ', Script::kLatin) == 0);
  CHECK_THROWS_AS(homoglyphs.add_group(U'-', U"一"), std::invalid_argument);
}

TEST_CASE("Homoglyphs take the script of their word and line") {
  for (TextView text :
       {U"сахар и соль", U"Но он с нами", U"a cap", U"ο κόσμος", U"файл Linux с диска",
        U"пакет TeX для IP", U"Linux, а Debian нет", U"він і вона", U"IP-адрес узла", U"47 Ω",
        U"5 kΩ and 3 µm", U"a word слово is a noun", U"ключ -a нужен", U"лист A4 готов"}) {
    CAPTURE(text.size());
    CHECK(select_text(text) == text);
  }
}

TEST_CASE("A word loses the candidates of other scripts") {
  CHECK(select_text(U"кнuга", {{2, U'и', 2}}) == U"книга");
  CHECK(select_text(U"neνer", {{2, U'v', 3}}) == U"never");
  CHECK(select_text(U"Δt", {{0, U'~', 6}}) == U"Δt");
}

TEST_CASE("An ambiguous accent follows the language of the line") {
  CHECK(select_text(U"thė end", {{2, U'e', 0.3f}}) == U"the end");
  CHECK(select_text(U"thė end") == U"thė end");
  CHECK(select_text(U"ştiință", {{0, U'ș', 1}}) == U"știință");
  CHECK(select_text(U"ișık ğ", {{1, U'ş', 1}}) == U"işık ğ");
}

TEST_CASE("A language hint resolves ambiguous letters and keeps clear ones") {
  CHECK(select_text(U"САХАР") == U"CAXAP");
  CHECK(select_text(U"САХАР", {}, {"ru"}) == U"САХАР");
  CHECK(select_text(U"bõl", {{1, U'ő', 4}}, {"hu"}) == U"ből");
  CHECK(select_text(U"Müller", {}, {"en"}) == U"Müller");
  CHECK(select_text(U"слово", {}, {"en"}) == U"слово");
  CHECK_THROWS_AS(decode::make_language_hint(std::vector<std::string>{"xx"}),
                  std::invalid_argument);
}

TEST_CASE("A word in an unknown script has no letters") {
  CHECK(select_text(U"\uFFFDn\uFFFD\uFFFD o 12") == U"\uFFFD\uFFFD\uFFFD\uFFFD \uFFFD 12");
  CHECK(select_text(U"si\uFFFDg a song") == U"si\uFFFDg a song");
}

TEST_CASE("Constraints choose among homoglyphs without lowering the confidence") {
  const auto decode_choices = [](std::vector<Text> choices) {
    const decode::DecodeOptions options{
        .automaton = std::make_shared<decode::Automaton>(decode::Automaton::from_choices(choices))};
    decode::ConfusionNetwork network = encode_text(U"OC", {});
    decode::add_homoglyph_candidates(make_homoglyphs(), network.candidates);
    REQUIRE(decode::apply_constraints(options, network.candidates));
    decode::remove_homoglyph_candidates(make_homoglyphs(), network.candidates);
    return decode::decode_words(options, {}, network, 0, network.size()).at(0);
  };
  CHECK(decode_choices({U"ОС"}).text == U"ОС");
  const Word word = decode_choices({U"OC", U"ОC", U"OС"});
  CHECK(word.text == U"OC");
  CHECK(word.confidence > 0.99f);
}

TEST_CASE("Lattice::search equals fill, except in the frames that it skips") {
  constexpr int kClassCount = 70, kFrameCount = 31;
  const model::Model model = testing::make_tiny_model();
  const nn::Prototypes prototypes(
      make_random_values<int8_t>(kClassCount * testing::kTinyChannelCount, -60, 60),
      testing::kTinyChannelCount, 20);
  for_each_isa([&] {
    nn::FeatureMaps maps;
    model.encoder.encode(testing::make_random_columns(kFrameCount, 1), maps);
    nn::Logits logits;
    prototypes.score_frames(maps.back(), logits);
    const float min_blank_logit = logits.row(5)[nn::kBlank];
    decode::Lattice dense, sparse;
    dense.fill(logits);
    sparse.search(prototypes, maps.back(), min_blank_logit);
    REQUIRE(sparse.frame_count() == kFrameCount);
    for (int frame = 0; frame < kFrameCount; ++frame) {
      if (logits.row(frame)[nn::kBlank] >= min_blank_logit) {
        for (const auto& candidate : sparse[frame]) CHECK(candidate.label < 16);
        continue;
      }
      REQUIRE(sparse[frame].size() == dense[frame].size());
      for (size_t i = 0; i < dense[frame].size(); ++i) {
        CHECK(sparse[frame][i].label == dense[frame][i].label);
        CHECK(sparse[frame][i].probability == dense[frame][i].probability);
      }
    }
  });
}

TEST_CASE("Lattice::merge_into_blank measures the longest run") {
  decode::Lattice lattice;
  lattice.fill(testing::build_logits(U"aM", U"aM~MMMa", {{6, U'M', 0.1f}, {6, U'~', 0.1f}}));
  CHECK(lattice.merge_into_blank(2) == doctest::Approx(3));
  CHECK(lattice[0][0].label == 1);
  for (int frame = 1; frame < 7; ++frame) CHECK(lattice[frame][0].label == nn::kBlank);
}

TEST_CASE("An ambiguous segment takes the script of the page") {
  auto segments = make_segments({U"Название", U"CAXAP", U"A4", U"IP", U"TeX"});
  pipeline::apply_page_script(make_homoglyphs(), {}, segments);
  Text text;
  for (const RecognizedSegment& segment : segments) text += segment.words[0].text + U" ";
  CHECK(text == U"Название САХАР A4 IP TeX ");
  segments = make_segments({U"Resistor", U"Ω", U"TAX"});
  pipeline::apply_page_script(make_homoglyphs(), {}, segments);
  CHECK(segments[2].words[0].text == U"TAX");
}

TEST_CASE("A lone unknown marker is kept only on a page with unknown text") {
  auto segments = make_segments({U"Save", U"\uFFFD"});
  pipeline::remove_spurious_markers({}, segments);
  CHECK(segments[1].words.empty());
  segments = make_segments({U"\uFFFD\uFFFD\uFFFD", U"\uFFFD"});
  pipeline::remove_spurious_markers({}, segments);
  CHECK(segments[1].words.size() == 1);
}

TEST_CASE("Chinese and Japanese have a space only at a visible gap") {
  const auto join = [](std::vector<Word> words) {
    pipeline::join_unspaced_words({}, words);
    for (const Word& word : words) CHECK(word.characters.size() == word.text.size());
    return join_words(words);
  };
  CHECK(join({make_word(U"東京都", 0), make_word(U"港区", 34)}) == U"東京都港区");
  CHECK(join({make_word(U"山田", 0), make_word(U"太郎", 27)}) == U"山田 太郎");
  CHECK(join({make_word(U"目录页", 0, 6), make_word(U"标题", 48, 6)}) == U"目录页标题");
  CHECK(join({make_word(U"好。", 0), make_word(U"Debian", 30)}) == U"好。Debian");
  CHECK(join({make_word(U"安装", 0), make_word(U"Debian", 25)}) == U"安装 Debian");
  CHECK(join({make_word(U"한국", 0), make_word(U"사람", 23)}) == U"한국 사람");
}

TEST_CASE("A page of columns has the rotation of its characters") {
  const auto make_line = [](TextView text, bool is_vertical) {
    return Line{.words = {make_word(text, 0)},
                .rotation = 270,
                .regions = {TextRegion{}},
                .is_vertical = is_vertical};
  };
  Page page{{make_line(U"縦書きの文", true), make_line(U"一", false), make_line(U"Page", false)},
            270};
  pipeline::set_vertical_rotations(page);
  CHECK(page.rotation == 0);
  CHECK((page.lines[1].is_vertical && page.lines[1].rotation == 0));
  CHECK((!page.lines[2].is_vertical && page.lines[2].rotation == 270));
}

}  // namespace
}  // namespace ocrfast
