# Invented sentences for egs/demo/make_demo.py, in traditional script as in Taiwan.
language: zho
people: 30
accents: [cmn-latn-pinyin]
joiner: ""
fillers: [嗯, 呃]
links: [然後, 還有, "好 ,"]
openings: ["請 說 一下 這 張 圖 ."]
prompts: ["還有 嗎 ?"]
asides: ["我 不 知道 .", "那個 是 什麼 ?"]
closings: ["就 這樣 .", "沒有 了 ."]
topics:
  - {precise: ["男孩 在 拿 餅乾 ."], vague: ["他 在 拿 東西 ."]}
  - {precise: ["椅子 快要 倒 了 ."], vague: ["那個 快要 倒 了 ."]}
  - {precise: ["女孩 也 想 吃 餅乾 ."], vague: ["她 也 要 那個 ."]}
  - {precise: ["媽媽 在 洗 盤子 ."], vague: ["她 在 做 什麼 ?"]}
  - {precise: ["水 流 到 地上 了 ."], vague: ["那個 出來 了 ."]}
  - {precise: ["媽媽 站 在 水 裡 ."], vague: ["她 站 在 那裡 ."]}
  - {precise: ["窗戶 外面 有 花園 ."], vague: ["外面 有 東西 ."]}
  - {precise: ["桌上 有 兩個 杯子 ."], vague: ["那裡 有 兩個 東西 ."]}
  - {precise: ["櫃子 的 門 開 了 ."], vague: ["這個 開 了 ."]}
  - {precise: ["媽媽 沒有 看到 小孩 ."], vague: ["她 不 知道 ."]}
  - {precise: ["他們 都 在 廚房 ."], vague: ["他們 都 在 那裡 ."]}
