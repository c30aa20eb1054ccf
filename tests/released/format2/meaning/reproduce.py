# Run it in this folder, or use the command:
# workbench train corpus.zip --rules used.rules --split split.csv --out again --no-tune --set features=both
import workbench as wb

corpus = wb.load("corpus.zip")
run = wb.train(corpus, rules="used.rules", split="split.csv", tune=False, features="both")
print(run.metrics["micro_f1"])
