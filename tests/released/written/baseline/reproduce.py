# Run it in this folder, or use the command:
# workbench train corpus.zip --rules used.rules --split split.csv --out again --method cm
import workbench as wb

corpus = wb.load("corpus.zip")
run = wb.train(corpus, rules="used.rules", split="split.csv", method="cm")
print(run.metrics["micro_f1"])
