-- Gives each script globals of its own. The engine calls the four *NameSpace and NSCall.
local load = ImportScript
local spaces = {}

shared = {}

local function run(name, globals)
  local chunk = load(name) or error(name .. " did not load", 0)
  setfenv(chunk, globals)
  chunk()
end

function GlobalImportScript(name) run(name, _G) end
ImportScript = GlobalImportScript

function NS_ON() ImportScript = nil end

function CreateNameSpace(script)
  local globals = setmetatable({}, { __index = _G })
  function globals.ImportScript(name) run(name, globals) end
  spaces[script] = globals
  run(script, globals)
  return coroutine.create(function() end)
end

function ThreadNameSpace(script, entry)
  if type(entry) ~= "function" then entry = spaces[script][entry] end
  return entry and coroutine.create(function() entry() end)
end

function NSCall(script, name, flag, ...)
  local entry = spaces[script][name]
  if entry then return entry(unpack(arg)) end
end

function KillNameSpace(script) spaces[script] = nil end
