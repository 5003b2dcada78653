// Syntax colours for source and assembly. A language is a row of a table, and becomes one regular expression
// whose named groups are the kinds of token. Lines are coloured one at a time, as they come into sight, so
// only block comments are followed from one line to the next.

import { h } from "./dom.js";

/**
 * @typedef {object} Language
 * @property {RegExp} files
 * @property {RegExp} tokens
 * @property {Set<string>} keywords
 * @property {Set<string>} types
 * @property {boolean} hasBlocks whether it has C's block comments
 * @property {boolean} ignoresCase
 */
/** @typedef {{kind: string, text: string}} Token */

const QUOTED = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'/;
const C_RULES = {
    comment: /\/\/.*|\/\*.*?(?:\*\/|$)/,
    directive: /^\s*#\s*[a-z]+/,
    string: QUOTED,
    number: /\b\d(?:[\w.]|'(?=\w))*/,
    word: /[\p{L}_$][\p{L}\d_$]*/u,
};
const C_KEYWORDS = `alignas alignof asm auto break case catch class co_await co_return co_yield concept const
  const_cast consteval constexpr continue decltype default delete do dynamic_cast else enum explicit extern false
  for friend goto if inline mutable namespace new noexcept NULL nullptr operator override private protected public
  register reinterpret_cast requires restrict return sizeof static static_assert static_cast struct switch
  template this throw true try typedef typename union using virtual volatile while`;
const C_TYPES = "bool char double float int long short signed unsigned void";

/**
 * @param {RegExp} files
 * @param {Record<string, RegExp>} rules by kind; the first that matches wins
 * @param {string} keywords
 * @param {string} [types]
 * @returns {Language}
 */
function language(files, rules, keywords, types = "") {
    const groups = Object.entries(rules).map(([kind, rule]) => `(?<${kind}>${rule.source})`);
    return {
        files,
        tokens: new RegExp(groups.join("|"), "gu"),
        keywords: new Set(keywords.split(/\s+/)),
        types: new Set(types.split(/\s+/)),
        hasBlocks: rules.comment === C_RULES.comment,
        ignoresCase: keywords === keywords.toUpperCase(),
    };
}

const LANGUAGES = [
    language(
        /\.(cob|cbl|cpy|cobol)$/i,
        {
            comment: /^.{6}[*/].*|\*>.*|^\d{6}/,
            string: /"[^"]*"?|'[^']*'?/,
            word: /[\w-]*[A-Za-z][\w-]*/,
            number: /\d+(?:\.\d+)?/,
        },
        `ACCEPT ADD AFTER AND AT BY CALL CLOSE COMPUTE CONTINUE COPY DATA DELETE DELIMITED DISPLAY DIVIDE DIVISION ELSE
    END END-CALL END-COMPUTE END-EVALUATE END-IF END-PERFORM END-READ END-SEARCH END-STRING ENVIRONMENT EVALUATE
    EXIT FROM FUNCTION GIVING GO GOBACK IDENTIFICATION IF INITIALIZE INSPECT INTO IS LINKAGE MOVE MULTIPLY NOT OF
    ON OPEN OR OTHER PERFORM PROCEDURE PROGRAM PROGRAM-ID READ REMAINDER REPLACING RETURNING REWRITE ROUNDED RUN
    SEARCH SECTION SET SIZE SORT STOP STRING SUBTRACT TALLYING THEN THROUGH THRU TIMES TO UNSTRING UNTIL USING
    VARYING WHEN WITH WORKING-STORAGE WRITE`,
        "BINARY COMP COMP-3 COMP-5 OCCURS PIC PICTURE REDEFINES SPACE SPACES USAGE VALUE ZERO ZEROS",
    ),
    language(
        /\.rs$/,
        { ...C_RULES, directive: /#!?\[.*\]/, string: /"(?:\\.|[^"\\])*"?|'(?:\\.[^']*|[^'\\])'/ },
        `as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move
    mut pub ref return self static struct super trait true type unsafe use where while`,
        "bool char f32 f64 i8 i16 i32 i64 i128 isize Self str u8 u16 u32 u64 u128 usize",
    ),
    language(
        /\.go$/,
        { ...C_RULES, string: new RegExp(`${QUOTED.source}|\`[^\`]*\`?`) },
        `break case chan const continue default defer else fallthrough false for func go goto if import interface map
    nil package range return select struct switch true type var`,
        `any bool byte error float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 uint32 uint64
    uintptr`,
    ),
    language(
        /\.(f|for|f90|f95|f03|f08)$/i,
        { comment: /!.*/, string: /"[^"]*"?|'[^']*'?/, number: C_RULES.number, word: C_RULES.word },
        `ALLOCATE CALL CASE CONTAINS CONTINUE CYCLE DEALLOCATE DO ELSE END ENDDO ENDIF EXIT FUNCTION IF IMPLICIT INTENT
    MODULE PRINT PROGRAM READ RETURN SELECT SUBROUTINE THEN USE WHILE WRITE`,
        "CHARACTER COMPLEX DOUBLE INTEGER LOGICAL PRECISION REAL TYPE",
    ),
    language(
        /\.(py|pyx|pxd)$/,
        { comment: /#.*/, string: QUOTED, number: C_RULES.number, word: C_RULES.word },
        `and as break cdef class continue cpdef def elif else except False finally for from if import in is lambda None
    not or pass raise return True try while with yield`,
        C_TYPES,
    ),
];

// The headers of C++'s library have no suffix, and most other compiled languages look enough like C.
const C_LIKE = language(/./, C_RULES, C_KEYWORDS, C_TYPES);

const OPERANDS = language(
    /./,
    {
        comment: /(?:#|\/\/) .*/,
        register:
            /%\w+|\b(?:[re]?(?:[a-d]x|[sd]il?|[sb]pl?|ip)|[a-d][lh]|(?:[xyz]mm|[rxwvqdsatfk])\d+[dwb]?|[xw]zr|lr|pc|ra)\b/,
        number: /[$#]?-?\b(?:0x[\da-f]+|\d[\da-f]*)\b/,
        word: /[A-Za-z_.][\w.@$]*/,
    },
    "byte word dword qword xmmword ymmword zmmword ptr lsl lsr asr sxtw uxtw",
);

/** @param {string} path */
export function languageOf(path) {
    return LANGUAGES.find(({ files }) => files.test(path)) ?? C_LIKE;
}

/**
 * @param {Language} language
 * @param {string} word
 * @param {string | undefined} next the character after it
 */
function kindOfWord({ keywords, types, ignoresCase }, word, next) {
    const spelling = ignoresCase ? word.toUpperCase() : word;
    if (keywords.has(spelling)) return "keyword";
    if (types.has(spelling) || word.endsWith("_t")) return "type";
    return next === "(" && !ignoresCase ? "function" : "";
}

/**
 * The tokens' texts add up to the line. Those of no particular kind have the kind "".
 * @param {Language} language
 * @param {string} line
 * @param {boolean} [isInComment] at its start
 * @returns {Token[]}
 */
export function tokenize(language, line, isInComment = false) {
    const opening = isInComment ? "/*" : "";
    const text = opening + line;
    const tokens = [];
    let done = opening.length;
    for (const { index, 0: match, groups = {} } of text.matchAll(language.tokens)) {
        const end = index + match.length;
        const rule = Object.keys(groups).find((name) => groups[name] !== undefined) ?? "";
        const kind = rule === "word" ? kindOfWord(language, match, text[end]) : rule;
        if (!kind) continue;
        if (index > done) tokens.push({ kind: "", text: text.slice(done, index) });
        tokens.push({ kind, text: text.slice(Math.max(index, done), end) });
        done = end;
    }
    if (done < text.length) tokens.push({ kind: "", text: text.slice(done) });
    return tokens;
}

/**
 * Whether a block comment is open at the end of the line.
 * @param {Language} language
 * @param {string} line
 * @param {boolean} isInComment at its start
 */
export function endsInComment(language, line, isInComment) {
    if (!language.hasBlocks || !line.includes(isInComment ? "*/" : "/*")) return isInComment;
    const tokens = tokenize(language, line, isInComment);
    const { kind, text } = tokens[tokens.length - 1] ?? { kind: "", text: "" };
    return kind === "comment" && text.startsWith("/*") && !text.slice(2).endsWith("*/");
}

/** @param {Token[]} tokens */
export function coloured(tokens) {
    return tokens.map(({ kind, text }) => (kind ? h("span", { class: `syntax-${kind}` }, text) : text));
}

/** @param {string} operands of an instruction */
export function colouredOperands(operands) {
    return coloured(tokenize(OPERANDS, operands));
}
