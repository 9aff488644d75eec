-- Block, a combo, a grapple and a humiliation, against a partner who cannot be knocked out early.
local STRIKES = "/Global/Fighting.act/Fighting/Strikes"
local FLOOR = 5
local partner
local partnerStrikes = false

function PartnerMayStrike() return partnerStrikes and 1 or 0 end

function MissionSetup()
  Begin("lesson.dat", "START_LESSON")
  DisablePunishmentSystem(true)
  partner = PedCreatePoint(MODELENUM._demo_bully, POINTLIST._PARTNER)
  PedSetAITree(partner, "/Global/AI_Lesson", "Act/AI_Lesson.act")
  PedSetMinHealth(partner, FLOOR)
end

function MissionCleanup()
  DisablePunishmentSystem(false)
  PedHideHealthBar()
end

local function Combo()
  local passed = false
  ButtonHistoryAddSequence(ATTACK, false, ATTACK, false, ATTACK, false)
  ButtonHistorySetCallbackPassed(function() passed = true end)
  ButtonHistorySetCallbackFailed(function() TextPrintString("Again, and faster.", 1.5, 2) end)
  WaitUntil(function() return passed end)
  ButtonHistoryClearSequence()
end

function main()
  PedSetInvulnerable(partner, true)
  Say(partner, 1, "Let's see if you can keep your guard up.")
  PedShowHealthBar(partner, true)
  PedAttackPlayer(partner, 3)

  partnerStrikes = true
  Objective("Hold lock to block a punch.", nil, function()
    WaitForNode(gPlayer, "/Global/HitTree/Standing/BlockHits")
  end)
  partnerStrikes = false
  PedSetInvulnerable(partner, false)

  Objective("Press attack three times for a combo.", nil, Combo)
  Objective("Grapple him, then attack.", nil, function()
    WaitForNode(gPlayer, STRIKES .. "/Grab/Hold/Moves/Knee")
  end)
  Objective("Press grapple in a hold to push him over.", nil, function()
    WaitForNode(partner, "/Global/HitTree/Floored")
  end)

  partnerStrikes = true
  Objective("Wear him down.", nil, function()
    WaitUntil(function() return PedGetHealth(partner) == FLOOR end)
  end)
  partnerStrikes = false

  Objective("Press grapple to humiliate him.", nil, function()
    WaitForNode(partner, STRIKES .. "/Humiliate/Receive")
    PedSetMinHealth(partner, -1)
    WaitUntil(function() return PedIsDead(partner) end)
  end)
  MissionSucceed(true, false, true)
end
