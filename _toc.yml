format: jb-book
root: chapters/index
parts:
  - caption: Chapter 48
    chapters:
      - file: chapters/01-intuition
      - file: chapters/02-notation
      - file: chapters/03-self-training
      - file: chapters/04-co-training
      - file: chapters/05-graph-methods
      - file: chapters/06-transductive-svm
      - file: chapters/07-when-it-helps
      - file: chapters/08-pseudo-labeling
      - file: chapters/09-two-moons
      - file: chapters/10-practical-guidance
      - file: chapters/11-further-reading
  - caption: In practice
    chapters:
      - file: chapters/ways-to-run
      - file: chapters/your-own-data
      - file: chapters/labeling-budget
      - file: chapters/api
  - caption: Appendices
    chapters:
      - file: chapters/glossary
      - file: chapters/appendix-claims
      - file: chapters/appendix-benchmark
