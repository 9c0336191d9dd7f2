# Invented sentences for make_demo.py.
language: eng
people: 60
accents: [en-us, en-gb, en-gb-x-rp, en-us-nyc]
joiner: " "
fillers: [uh, um]
links: [and, and, "well ,", "and then", "oh ,"]
openings:
  - "tell me everything that you see going on in this picture ."
  - "what is happening in this picture ?"
prompts: ["anything else ?", "what else do you see ?", "okay ."]
asides: ["I don't know .", "what do you call that ?", "I can't think of the word .", "is that right ?"]
closings: ["that's all I see .", "I think that's all .", "is that all ?"]
topics:
  - precise: ["the boy is taking cookies from the jar .", "the little boy is reaching for the cookie jar ."]
    vague: ["he is taking something .", "the boy is getting some of those things ."]
  - precise: ["the stool is falling over .", "he is standing on a stool , and it is falling ."]
    vague: ["he is up on that thing .", "that thing is going over ."]
  - precise: ["the girl is reaching for a cookie .", "his sister wants a cookie too ."]
    vague: ["she wants one .", "the little one wants something too ."]
  - precise: ["the mother is drying the dishes .", "the mother is drying a plate with a towel ."]
    vague: ["she is doing something there .", "the lady is doing those things ."]
  - precise: ["the water is running over the sink .", "the sink is overflowing onto the floor ."]
    vague: ["it is going all over .", "the water is going down there ."]
  - precise: ["the mother is standing in the water .", "her shoes are getting wet ."]
    vague: ["she is in it .", "it is all wet down there ."]
  - precise: ["the window is open , and there are curtains .", "I can see the garden through the window ."]
    vague: ["there is something out there .", "I can see some things out there ."]
  - precise: ["there are two cups on the counter .", "there is a plate on the counter ."]
    vague: ["there are some things over there .", "there is one of those on there ."]
  - precise: ["the cupboard door is open .", "the cookie jar is up in the cupboard ."]
    vague: ["that one is open .", "it is up in that thing ."]
  - precise: ["the mother does not see the children .", "why does the mother not see the water ?"]
    vague: ["she does not know .", "what is she doing ?"]
  - precise: ["the girl is laughing at her brother .", "the girl has her finger on her mouth ."]
    vague: ["she is doing that .", "the little one is there too ."]
  - precise: ["the family is in the kitchen .", "the children are in the kitchen with the mother ."]
    vague: ["they are all in there .", "there are some people there ."]
