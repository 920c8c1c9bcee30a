"""Names and literals in a position that marks them, and typos of ordinary words in the same positions."""

import pytest

from tests.detector.support.markup import find_violations


@pytest.mark.parametrize(
    "text",
    [
        "pay «uwe» 20 ‹tomorow›",
        "send £15.50 to «jakub» and «ewa»",
        "‹trasnfer› 300 to «aditi» and 20 to «kiran» ‹plese›",
        "send «amit» 40",
        "wire two hundred dollars to «hanna» please",
        "transfer 50 to ‹savngs›",
        "send 40 to ‹teh› landlord",
        "pay ‹atention› to the details",
        "i owe «bilal» 12 for lunch",
        "did «marek» get my payment",
        "split the bill with «jorge» and «ines»",
        "tell «anh» and «teo» that the kickoff moved, both of them report to «mei»",
        "tell ‹mw› a joke",
        "ask ‹qustions› about my day",
        "email ‹adress› is wrong",
        "schedule a call with «lars» on friday",
        "my friend «tariq» wants a dog",
        "my friend ‹recomended› this book",
        "my name is «jon» «smyth»",
        "my name is ‹wrnog› on the card",
        "hi this is «petr» from accounts",
        "add «olek» to the group chat",
        "i called ‹yesteday› about it",
        "i called «marek» yesterday",
        "Best regards\n«jonh»",
        "pay back «anu»",
        "log in as user «jonh» with a ‹pasword›",
        "i need to send money to «marek» «nowak»",
        "ship it to «andre» at 12 «harow» road",
        "hello ‹wrold›",
        "how do i talk to ‹girsl›",
        "I need to talk to ‹somone› about my ‹acount›",
    ],
)
def test_people_and_payees(text, get_skipped_spans):
    assert find_violations(text, get_skipped_spans) == []


@pytest.mark.parametrize(
    "text",
    [
        "my wifi key is «bananna»",
        "the password is «sunshne» and it ‹dosnt› work",
        "my password is ‹incorect›",
        "change my password to «monkye»",
        "set the wifi password to «purpel» «elefant»",
        "my passphrase is «corect» horse «batery» staple",
        "my username is «coolgy»",
        "security answer: «flufy»",
        "use code «welcom» at checkout",
        "is «sunshne» a strong password",
        "is ‹tihs› a strong password",
        "is ‹ther› a default password",
        "would «purpel» monkey «dishwaser» be a safe passphrase",
        "the answer to my secret question is «rabit»",
        "password reset not ‹workign›",
        "how do I change my password ‹quikly›",
        "my code is ‹thorwing› an error",
    ],
)
def test_credentials(text, get_skipped_spans):
    assert find_violations(text, get_skipped_spans) == []


@pytest.mark.parametrize(
    "text",
    [
        "delete the table «ordres»",
        "select everything from the «ordres» table",
        "how many rows are in «ordres»",
        "see the table ‹belwo›",
        "the ‹folowing› table shows sales",
        "the function ‹retruns› None",
        "the function «procces» returns None",
        "merge «devlop» into main",
        "restart the «paymnets» service",
        "kill the pod «paymnets» in the namespace «stagign»",
        "rename foo to «widht»",
        "where is «adress» defined",
        "it says «reslut» is not defined",
        "set «timout» to 30",
        "why is «mesage» null",
        "«reponse» is always None",
        "why is ‹evrything› undefined",
        "«lenght» is not a function",
        "drop the index on «adress»",
        "join both tables on «custmer»",
        "pass «timout» as an argument",
        "what is the value of «reslut» after the loop",
        "what is the value of ‹freindship›",
        "this column ‹usualy› has dates",
        "the column «anomoly» is empty",
        "set the variable «lenght» to zero",
        "make a table ‹comparng› cats and dogs",
        "my package ‹arived› damaged",
        "my class ‹strats› at nine",
    ],
)
def test_identifiers(text, get_skipped_spans):
    assert find_violations(text, get_skipped_spans) == []


@pytest.mark.parametrize(
    "text",
    [
        "grep for «lenght»",
        "search the codebase for «seperator»",
        "find «recieve» in all files",
        "find all uses of «calender»",
        "search for ‹resturants› near me",
        "replace «colr» with color",
        "change «recieve» to receive everywhere",
        "the user types «iphoen»",
        "is it «seperate» or separate",
        "the card says «micheal» instead of michael",
        "count how often «teh» appears",
    ],
)
def test_search_terms_and_variants(text, get_skipped_spans):
    assert find_violations(text, get_skipped_spans) == []
