//! What LaTeX needs beyond pandoc: the characters that its fonts lack, and a chapter that can be `\input`.

use substrate::{document::latex::symbols, text::fold};

use crate::chapter::{self, Edit, Kind};

/// With these a chapter needs no package, and uses natbib or hyperref if the thesis has them.
pub const CHAPTER_OPENING: &str = r"\providecommand{\citep}{\cite}
\providecommand{\citet}{\cite}
\providecommand{\citealp}{\cite}
\providecommand{\citetext}[1]{#1}
\providecommand{\tightlist}{}
\providecommand{\texorpdfstring}[2]{#1}
\providecommand{\href}[2]{#2}
\providecommand{\url}[1]{\texttt{\detokenize{#1}}}
\providecommand{\hyperlink}[2]{#2}
\providecommand{\hypertarget}[2]{#2}

";

/// The command that prints a character which text fonts lack.
pub fn command(c: char, language: &str) -> Option<String> {
    let is_greek = ('Α'..='ω').contains(&c);
    if c <= 'ſ' || (is_greek && language.starts_with("el")) {
        return None;
    }
    let more = "−- ⋆\\star ∧\\wedge ∨\\vee ∉\\notin ⊂\\subset ≪\\ll ≫\\gg ≡\\equiv ↔\\leftrightarrow ↦\\mapsto \
                ⊕\\oplus ⊗\\otimes ⊥\\perp ∏\\prod ∫\\int ∇\\nabla ∝\\propto ⌊\\lfloor ⌋\\rfloor ⌈\\lceil ⌉\\rceil \
                ∆\\Delta ⋅\\cdot ∣| ≃\\simeq ϵ\\epsilon ϕ\\phi ς\\varsigma ◦\\circ ≺\\prec \u{fffd}?";
    let named = symbols().find(|(symbol, _)| *symbol == c).map(|(_, name)| format!("\\{name}"));
    if let Some(math) =
        named.or_else(|| more.split(' ').find_map(|one| one.strip_prefix(c)).map(str::to_owned))
    {
        return Some(format!("\\ensuremath{{{math}}}"));
    }
    let plain = fold(&c.to_string());
    match c {
        '⁰'..='ⁿ' | 'ʰ'..='ʸ' | 'ˡ'..='ˣ' | 'ᴬ'..='ᵡ' | 'ᶜ'..='ᶿ' => {
            Some(format!("\\textsuperscript{{{}}}", spelled(&plain, language)))
        }
        '₀'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ' => {
            Some(format!("\\textsubscript{{{}}}", spelled(&plain, language)))
        }
        '𝐀'..='𝟿' | 'ℂ' | 'ℎ' | 'ℕ' | 'ℚ' | 'ℝ' | 'ℤ' | '\u{2126}' => {
            Some(spelled(&plain, language))
        }
        '\u{2000}'..='\u{200a}' | '\u{202f}' => Some("\\,".to_owned()),
        _ => None,
    }
}

/// LaTeX with a command for each such character.
pub fn spelled(text: &str, language: &str) -> String {
    text.chars().map(|c| command(c, language).unwrap_or_else(|| c.to_string())).collect()
}

/// Lines for a preamble that teach any engine the characters of these texts.
pub fn declarations(text: &str, language: &str) -> String {
    let used: std::collections::BTreeSet<_> = text.chars().filter(|c| !c.is_ascii()).collect();
    let declare = |c: char| {
        let (code, command) = (u32::from(c), command(c, language)?);
        Some(format!(
            "\\ifdefined\\Umathchar\\begingroup\\lccode`\\~=\"{code:X} \\lowercase{{\\endgroup\\protected\\def~}}{{{command}}}\\catcode\"{code:X}=13 \n\
             \\else\\DeclareUnicodeCharacter{{{code:04X}}}{{{command}}}\\fi\n"
        ))
    };
    used.into_iter().filter_map(declare).collect()
}

/// Markdown whose sections LaTeX numbers itself, and whose tables need no package.
pub fn as_chapter(text: &str) -> String {
    let raw = |latex: &str| format!("`{latex}`{{=latex}}");
    let blocks = chapter::blocks(text);
    let edits = blocks.chunk_by(|_, next| matches!(next.kind, Kind::Row(_))).filter_map(|group| {
        let range = group[0].range.start..group[group.len() - 1].range.end;
        let header = match &group[0].kind {
            Kind::Header(header) => header,
            Kind::Heading(2) => {
                let (number, name) = text[range.clone()].split_once(". ")?;
                return number.parse::<u8>().is_ok().then(|| Edit { range, text: name.to_owned() });
            }
            _ => return None,
        };
        // The first column, which names the row, is twice as wide.
        let share = 0.97 / (header.len() as f64 + 1.0);
        let column = |at: usize| {
            format!(
                "p{{\\dimexpr {:.3}\\linewidth-2\\tabcolsep}}",
                share * if at == 0 { 2.0 } else { 1.0 }
            )
        };
        let opening = format!(
            "\\noindent\\begin{{tabular}}{{{}}}",
            String::from_iter((0..header.len()).map(column))
        );
        // Each row is a table of its own, so that a page can break between two.
        let rows = group.iter().filter_map(|block| {
            let (Kind::Header(cells) | Kind::Row(cells)) = &block.kind else { return None };
            let cells = cells
                .iter()
                .map(|cell| format!("{} {cell} ", raw("\\raggedright\\hspace{0pt}\\ignorespaces")));
            let cells = cells.collect::<Vec<_>>().join(&(raw("&") + " "));
            let ending = raw("\\tabularnewline\\hline\\end{tabular}\\par\\nointerlineskip");
            Some(format!("{} {cells}{ending}\n", raw(&opening)))
        });
        let start =
            raw("\\begingroup\\scriptsize\\setlength{\\tabcolsep}{3pt}\\setlength{\\parskip}{0pt}");
        Some(Edit {
            range,
            text: format!("{start}\n{}{}", String::from_iter(rows), raw("\\endgroup\\medskip")),
        })
    });
    chapter::edited(text, &edits.collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_text_fonts_lack_becomes_a_command() {
        assert_eq!(
            spelled("é “−β” 10⁷ 𝑥₂", "en"),
            r"é “\ensuremath{-}\ensuremath{\beta}” 10\textsuperscript{7} x\textsubscript{2}"
        );
        assert_eq!(spelled("βήτα", "el"), "βήτα");
    }
}
