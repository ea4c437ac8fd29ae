use greeting
call greet()
end
