// node typeset.js MATHJAX_FOLDER: reads [[tex, isDisplayed], ...], and writes {html: [...], css}.
const folder = process.argv[2];
const formulas = JSON.parse(require("node:fs").readFileSync(0, "utf8"));

require(`${folder}/node-main.js`).init({
  loader: { paths: { mathjax: folder }, load: ["input/tex-full", "output/chtml", "a11y/assistive-mml"] },
  tex: {
    packages: ["base", "ams", "newcommand", "boldsymbol"],
    formatError: (_, error) => { throw error; },
  },
  // The pages' text has larger letters than MathJax's fonts. In a browser it would measure this.
  chtml: { fontURL: "mathjax/output/chtml/fonts/woff-v2", displayAlign: "left", scale: 1.15 },
}).then((MathJax) => {
  const { adaptor } = MathJax.startup;
  const html = formulas.map(([tex, display]) => {
    try {
      MathJax.texReset();
      return adaptor.outerHTML(MathJax.tex2chtml(tex, { display }));
    } catch (error) {
      throw new Error(`${error.message}, in ${tex}`);
    }
  });
  process.stdout.write(JSON.stringify({ html, css: adaptor.textContent(MathJax.chtmlStylesheet()) }));
}).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
